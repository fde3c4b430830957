//! The files that a fix changed, from a diff or a list.

/// The files that a unified diff changes, by their old paths unless they are new.
pub(crate) fn changed_files(diff: &str) -> impl Iterator<Item = &str> {
    let next_lines = diff.lines().skip(1).chain([""]);
    diff.lines().zip(next_lines).filter_map(|(line, next)| {
        if let Some(renamed) = line.strip_prefix("rename from ") {
            return Some(renamed.trim_matches('"'));
        }
        let (old, new) = (line.strip_prefix("--- ")?, next.strip_prefix("+++ ")?);
        let (side, prefix) = if old.starts_with("/dev/null") { (new, "b/") } else { (old, "a/") };
        let path = side.split('\t').next()?.trim_matches('"');
        Some(path.strip_prefix(prefix).unwrap_or(path))
    })
}

/// The paths in a table's cell. Where only spaces separate them, a path ends at an extension,
/// since Ye's tables hold folders like `Eclipse UI`.
pub(crate) fn listed_files(cell: &str) -> Vec<&str> {
    const SEPARATORS: [char; 3] = ['\n', ';', ','];
    if cell.contains(SEPARATORS) {
        return cell.split(SEPARATORS).collect();
    }
    let mut files = Vec::new();
    let (mut start, mut end) = (0, 0);
    for word in cell.split_inclusive(' ') {
        end += word.len();
        if end == cell.len() || word.rsplit('/').next().is_some_and(|name| name.contains('.')) {
            files.push(&cell[start..end]);
            start = end;
        }
    }
    files
}
