//! Keeps the manual true: its listings and its links.

use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let top = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name));
    docs.chain(top)
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// All that `command` prints, run in `folder` with the checkout's examples.
fn printed(command: &str, folder: &Path) -> String {
    let words = command
        .split(' ')
        .map(|word| word.trim_matches('\'').replace("examples/", &format!("{ROOT}/examples/")));
    let output =
        Command::new(env!("CARGO_BIN_EXE_wavelift")).args(words).current_dir(folder).output().unwrap();
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

/// Whether `listing` is `text`, where a line of `...` stands for any lines.
fn is_excerpt(listing: &str, text: &str) -> bool {
    let Some((first, later)) = listing.split_once("...\n") else { return listing == text };
    let Some(rest) = text.strip_prefix(first) else { return false };
    let mut starts = std::iter::once(0).chain(rest.match_indices('\n').map(|(end, _)| end + 1));
    starts.any(|start| is_excerpt(later, &rest[start..]))
}

#[test]
fn the_tour_prints_its_listings() {
    let folder = tempfile::tempdir().unwrap();
    let blocks = include_str!("../../docs/tour.md").split("```console\n").skip(1);
    let steps: Vec<_> =
        blocks.flat_map(|block| block.split("```").next().unwrap().split("$ wavelift ").skip(1)).collect();
    assert!(steps.len() > 10);
    for step in steps {
        let (command, listing) = step.split_once('\n').unwrap();
        let text = printed(command, folder.path());
        assert!(is_excerpt(listing, &text), "`wavelift {command}` prints\n{text}");
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for (page, text) in pages() {
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(path.exists() || file.starts_with("https:"), "{}: {link}", page.display());
            if !heading.is_empty() {
                let text = std::fs::read_to_string(path).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#')).map(anchor);
                assert!(headings.any(|known| known == heading), "{}: {link}", page.display());
            }
        }
    }
}
