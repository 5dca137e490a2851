//! Keeps a command from writing over its own files.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Refuses outputs that are one file, or are an input. Each has its flag, and a path if it was given.
pub fn refuse_clashes(
    outputs: &[(&str, Option<&Path>)],
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    // A device or a pipe has no content to lose.
    let is_plain = |path: &&Path| fs::metadata(path).ok().is_none_or(|file| file.is_file());
    let given = outputs.iter().filter_map(|&(flag, path)| Some((flag, path.filter(is_plain)?)));
    let outputs: Vec<_> = given.collect();
    for input in inputs {
        for (flag, path) in &outputs {
            let is_input = is_same_file(path, input.as_ref());
            ensure!(!is_input, "{flag} would overwrite one of the inputs, {}", path.display());
        }
    }
    for (at, (flag, path)) in outputs.iter().enumerate() {
        for (other_flag, other) in &outputs[at + 1..] {
            ensure!(
                !is_same_file(path, other),
                "{flag} and {other_flag} name the same file, {}; one would overwrite the other",
                path.display()
            );
        }
    }
    Ok(())
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    #[cfg(unix)]
    if let (Ok(first), Ok(second)) = (fs::metadata(first), fs::metadata(second)) {
        use std::os::unix::fs::MetadataExt;
        return (first.dev(), first.ino()) == (second.dev(), second.ino());
    }
    let (first, second) = (resolve(first), resolve(second));
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    first == second || ignores_case && first.as_os_str().eq_ignore_ascii_case(second)
}

/// Where a write to `path` would land, though the file or its folders may not exist yet.
pub(super) fn resolve(path: &Path) -> PathBuf {
    resolve_within(path, &mut { MOST_LINKS })
}

fn resolve_within(path: &Path, links_left: &mut usize) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if let Some(target) = fs::read_link(&resolved).ok().filter(|_| *links_left > 0) {
            *links_left -= 1;
            resolved.pop();
            resolved = resolve_within(&resolved.join(target), links_left);
        }
    }
    resolved
}
