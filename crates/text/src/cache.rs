//! Lets plain `analyze` calls skip the filters for tokens that an earlier call has seen.

use std::cell::RefCell;

use bugsift_core::{Analyzer, Interner, TokenMemo};
use parking_lot::Mutex;

/// A memo that has learned more term bytes than this is dropped at the end of its call.
const MOST_TERM_BYTES: usize = 4 << 20;

/// One memo for each call in progress, so that threads never wait for each other's text.
#[derive(Default)]
pub(crate) struct Cache {
    idle: Mutex<Vec<Idle>>,
}

/// Boxed, because it is moved out and back for every text.
type Idle = Box<Memo>;

#[derive(Default)]
struct Memo {
    tokens: TokenMemo,
    terms: RefCell<Interner>,
    term_bytes: usize,
}

impl Cache {
    pub(crate) fn analyze(&self, analyzer: &dyn Analyzer, text: &str, emit: &mut dyn FnMut(&str)) {
        let mut memo = self.idle.lock().pop().unwrap_or_default();
        let number = |term: &str| {
            memo.term_bytes += term.len();
            Some(memo.terms.borrow_mut().intern(term))
        };
        memo.tokens.encode(analyzer, text, number, |id| emit(memo.terms.borrow().resolve(id)));
        if memo.term_bytes <= MOST_TERM_BYTES {
            self.idle.lock().push(memo);
        }
    }
}
