//! Prose, code and traces in each markup.

use bugsift_text::Sections;
use bugsift_text::markup::Markup;

use crate::traces::{JAVA, PYTHON};

#[track_caller]
fn check(text: &str, markup: Markup, prose: &str, code: &str) {
    assert_eq!(Markup::detect(text), markup);
    let sections = Sections::of(text);
    let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!([flat(&sections.prose), flat(&sections.code)], [prose, code]);
}

#[test]
fn html() {
    check(
        "<p>Is <a href=\"x?a>b\">th<b>is</b></a> caf&eacute; &#x41; 1 < 2?</p><!-- no --><p>Two</p>\
         <script>if (a<b) no()</script><pre><code>List&lt;T&gt; &amp;amp;</code></pre>end",
        Markup::Html,
        "Is this café A 1 < 2? Two end",
        "List<T> &amp;",
    );
}

#[test]
fn markdown() {
    check(
        "<!-- Describe\nthe bug -->\n# Crash\nIn **bold** __init__ &amp; Vec<String>, `a` `b`, see \
         [docs](https://example.org).\n\n```rust\nlet x = 1;\n```\n\n    indented\n\n<code>c</code>",
        Markup::Markdown,
        "Crash In bold __init__ & Vec<String>, , see docs.",
        "a b let x = 1; indented c",
    );
}

#[test]
fn pasted_tags_do_not_make_markdown_html() {
    for pasted in ["<img src=\"a.png\">", "<details><summary></summary></details>"] {
        let text = format!("{pasted}\n\nA `<script>` tag is dropped.");
        check(&text, Markup::Markdown, "A tag is dropped.", "<script>");
    }
    check("<img src=\"a.png\"> <p>A `b`</p>", Markup::Html, "A `b`", "");
}

#[test]
fn only_what_is_closed_is_hidden() {
    for start in ["<script>", "<style>", "<!--"] {
        let prose = format!("A {start} tag log");
        check(&format!("<p>A {start} tag</p>log"), Markup::Html, &prose, "");
        check(&format!("A {start} tag\n\n<details>log</details>"), Markup::Markdown, &prose, "");
    }
    let quoted = "A <script> `</script>`\n\n<details>log</details>";
    check(quoted, Markup::Markdown, "A <script> log", "</script>");
    check("A\n\n<style media=\"x\">\na {}\n\nb {}\n</style>\n\nB", Markup::Markdown, "A B", "");
}

#[test]
fn jira() {
    check(
        "h2. Crash\n[~someone] {color:red}see{color} [docs|https://example.org] !shot.png|thumbnail! \
         {{f({})}}\n{code:java}int {quote} x;{code}and{noformat}never closed",
        Markup::Jira,
        "Crash see docs and",
        "f({}) int {quote} x; never closed",
    );
}

#[test]
fn colour_codes_go() {
    let text =
        "\u{1b}[1;31merror\u{1b}[0m\u{1b}(B: \u{1b}]8;;file:///a\u{1b}\\a.rs\u{1b}]8;;\u{7} [0m";
    assert_eq!(Sections::of(text).prose.trim_end(), "error: a.rs [0m");
}

#[test]
fn traces_are_found_in_any_markup() {
    let escaped = PYTHON.replace('<', "&lt;").replace('"', "&quot;");
    for text in [
        format!("Before\n\n{PYTHON}\n\nafter"),
        format!("Before\n```\n{PYTHON}\n```\nafter"),
        format!("Before {{code}}{PYTHON}{{code}} after"),
        format!("<p>Before</p><pre>{escaped}</pre>after"),
        format!("Before\n{}\nafter", PYTHON.replace("File", "\u{1b}[36mFile\u{1b}[0m")),
    ] {
        let sections = Sections::of(&text);
        assert_eq!(sections.prose.split_whitespace().collect::<Vec<_>>(), ["Before", "after"]);
        assert_eq!((sections.code.as_str(), &sections.traces[..]), ("", &[PYTHON.to_owned()][..]));
    }
    assert_eq!(Sections::of(JAVA).parsed_traces().len(), 2);
}
