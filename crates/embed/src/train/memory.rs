//! Hints about memory.
//!
//! Contract: a hint touches no live data, so it changes speed or size and never a result. Where a
//! platform has no way to give one, it does nothing.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

pub(super) const CACHE_LINE: usize = 64;
/// How many words ahead a pass over scattered rows asks for them.
pub(super) const ROWS_AHEAD: usize = 4;

/// Asks for `items` to be brought into the cache.
#[inline(always)]
pub(super) fn prefetch<T>(items: &[T]) {
    lines(items).for_each(fetch_line::<false>);
}

/// Asks for one of `items` to be brought into the cache.
#[inline(always)]
pub(super) fn prefetch_item<T>(items: &[T], index: usize) {
    fetch_line::<false>(items.as_ptr().wrapping_add(index).cast());
}

/// Asks for `items` to be brought into this core's cache and taken out of the others'.
#[inline(always)]
pub(super) fn prefetch_to_write<T>(items: &[T]) {
    lines(items).for_each(fetch_line::<true>);
}

/// The same for one of `items`. Otherwise the first store to a line from another core would wait
/// for that core again.
#[inline(always)]
pub(super) fn prefetch_item_to_write<T>(items: &[T], index: usize) {
    fetch_line::<true>(items.as_ptr().wrapping_add(index).cast());
}

#[inline(always)]
fn lines<T>(items: &[T]) -> impl Iterator<Item = *const u8> {
    let start = items.as_ptr().cast::<u8>();
    (0..size_of_val(items)).step_by(CACHE_LINE).map(move |offset| start.wrapping_add(offset))
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn fetch_line<const TO_WRITE: bool>(address: *const u8) {
    use std::arch::asm;
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: a prefetch of any address is harmless.
    unsafe {
        if TO_WRITE {
            asm!("prefetchw [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
        } else {
            _mm_prefetch::<_MM_HINT_T0>(address.cast());
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn fetch_line<const TO_WRITE: bool>(_address: *const u8) {}

/// Asks for untouched `memory` to be backed by huge pages. Rows are picked from all over a matrix,
/// and with small pages nearly each would cost a walk of the page tables.
#[cfg(target_os = "linux")]
pub(super) fn prefer_huge_pages(memory: &mut [MaybeUninit<f32>]) {
    const HUGE_PAGE: usize = 1 << 21;
    let skipped = memory.as_ptr().addr().wrapping_neg() % HUGE_PAGE / size_of::<f32>();
    if let Some(aligned) = memory.get_mut(skipped..) {
        let bytes = size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within `memory`, and this advice leaves its contents as they are.
        // A refusal needs no handling.
        unsafe { libc::madvise(aligned.as_mut_ptr().cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn prefer_huge_pages(_memory: &mut [MaybeUninit<f32>]) {}

/// Asks for freed memory to go back to the system. glibc would keep each thread's tables from the
/// counting of words, and the matrices could not use that memory.
pub(super) fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}
