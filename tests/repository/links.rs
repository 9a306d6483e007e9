//! The manual's links lead to files and headings that exist.

use std::{fs, path::Path};

use super::files_under;

/// The text of a page without its code blocks.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let mut pages = files_under(Path::new("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    let readme = prose(Path::new("README.md"));
    let mut broken = Vec::new();
    for page in pages.iter().map(AsRef::as_ref).chain([Path::new("README.md")]) {
        // A pattern in backticks can look like a link.
        let text: String = prose(page).split('`').step_by(2).collect();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
            let has_heading = || prose(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !target.exists() || !heading.is_empty() && !has_heading() {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
    pages.retain(|page| !readme.contains(&format!("]({}", page.display())));
    assert!(pages.is_empty(), "the README does not lead to {pages:?}");
}
