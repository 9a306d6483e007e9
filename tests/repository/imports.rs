//! Imports point down: from layer to layer, and from file to file within a layer.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use settle::api::Kind;
use syn::{ItemUse, UseTree, Visibility, visit::Visit};

use super::files_under;

const LAYERS: [&str; 14] = [
    "cli",
    "kinds",
    "controller",
    "resource",
    "statements",
    "setting",
    "reconcile",
    "baseline",
    "cluster",
    "plan",
    "aws",
    "policy",
    "api",
    "telemetry",
];

/// From the crate's root.
type ItemPath = Vec<String>;
/// For each file, the other files whose items it uses.
type Graph = BTreeMap<ItemPath, BTreeSet<ItemPath>>;

#[derive(Default)]
struct Paths {
    used: Vec<ItemPath>,
    exported: Vec<ItemPath>,
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let paths = if matches!(item.vis, Visibility::Inherited) { &mut self.used } else { &mut self.exported };
        paths.extend(leaves(&item.tree));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }

    /// The only modules inside a file are its tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

fn leaves(tree: &UseTree) -> Vec<ItemPath> {
    match tree {
        UseTree::Path(path) => {
            leaves(&path.tree).into_iter().map(|rest| [vec![path.ident.to_string()], rest].concat()).collect()
        }
        UseTree::Name(name) => vec![vec![name.ident.to_string()]],
        UseTree::Rename(name) => vec![vec![name.ident.to_string()]],
        UseTree::Glob(_) => vec![Vec::new()],
        UseTree::Group(group) => group.items.iter().flat_map(leaves).collect(),
    }
}

fn absolute(module: &[String], path: &[String]) -> ItemPath {
    let mut absolute = module.to_vec();
    for segment in path {
        match segment.as_str() {
            "crate" => absolute.clear(),
            "super" => drop(absolute.pop()),
            "self" => {}
            _ => absolute.push(segment.clone()),
        }
    }
    absolute
}

/// The file that defines an item, past any re-export.
fn home(files: &BTreeMap<ItemPath, Paths>, item: &[String]) -> ItemPath {
    let depth = (0..=item.len()).rev().find(|depth| files.contains_key(&item[..*depth])).unwrap();
    let module = &item[..depth];
    let export = files[module].exported.iter().find(|export| export.len() > 1 && export.last() == item.get(depth));
    export.map_or_else(|| module.to_vec(), |export| home(files, &absolute(module, export)))
}

/// Each source comes with its path under `src/`.
fn graph(sources: &[(String, String)]) -> Graph {
    let mut files = BTreeMap::new();
    for (file, source) in sources {
        let module = file.trim_end_matches(".rs").split('/').filter(|name| !["mod", "lib"].contains(name));
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(source).unwrap());
        files.insert(module.map(str::to_owned).collect::<ItemPath>(), paths);
    }
    let edges = |(module, paths): (&ItemPath, &Paths)| {
        let homes = paths.used.iter().map(|path| home(&files, &absolute(module, path)));
        (module.clone(), homes.filter(|home| home != module).collect())
    };
    files.iter().map(edges).collect()
}

fn sources() -> Vec<(String, String)> {
    let files = files_under(Path::new("src")).into_iter().filter(|file| !file.ends_with("tests.rs"));
    files
        .map(|file| (file.strip_prefix("src").unwrap().display().to_string(), fs::read_to_string(file).unwrap()))
        .collect()
}

/// The files that import themselves, by whatever way.
fn in_a_circle(graph: &Graph) -> Vec<String> {
    let reaches_itself = |start: &&ItemPath| {
        let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(&graph[*start]));
        while let Some(file) = next.pop() {
            if reached.insert(file) {
                next.extend(&graph[file]);
            }
        }
        reached.contains(*start)
    };
    graph.keys().filter(reaches_itself).map(|file| file.join("::")).collect()
}

#[test]
fn a_circle_shows_through_a_re_export_and_a_path_in_the_code() {
    let with = |b: &str| {
        let files =
            [("lib.rs", ""), ("x/mod.rs", "pub use a::A;"), ("x/a.rs", "use crate::x::{b::{self, B}};"), ("x/b.rs", b)];
        in_a_circle(&graph(&files.map(|(file, source)| (file.to_owned(), source.to_owned()))))
    };
    assert_eq!(with("use std::fmt;"), [""; 0]);
    assert_eq!(with("use super::A;"), ["x::a", "x::b"]);
    assert_eq!(with("fn f() { super::A::new(); }"), ["x::a", "x::b"]);
}

#[test]
fn no_file_is_in_an_import_circle() {
    assert_eq!(in_a_circle(&graph(&sources())), [""; 0]);
}

#[test]
fn layers_import_only_those_below_and_no_kind_imports_another() {
    let depth = |file: &ItemPath| LAYERS.iter().position(|layer| file.first().is_some_and(|first| first == layer));
    for (file, imports) in graph(&sources()) {
        assert!(depth(&file).is_some() || file.is_empty() || file == ["main"], "{file:?} is in no layer");
        for import in imports {
            assert!(depth(&import) >= depth(&file), "{file:?} imports {import:?}");
            let is_between_kinds = file[0] == "kinds" && import[0] == "kinds" && file.len() > 1;
            assert!(!is_between_kinds || file.get(1) == import.get(1), "{file:?} imports {import:?}");
        }
    }
}

#[test]
fn the_planner_and_the_merge_of_baselines_are_pure() {
    let is_pure = |file: &str| file.starts_with("plan/") || file.starts_with("baseline/");
    for (file, source) in sources().into_iter().filter(|(file, _)| is_pure(file)) {
        for impure in ["async ", "::now()", "fastrand", "METRICS", "tracing", "Mutex", "Session"] {
            assert!(!source.contains(impure), "{file} has {impure}");
        }
    }
}

/// The files of the shared layers that have this text outside their tests.
fn shared_files_with(text: &str) -> Vec<String> {
    let is_shared = |file: &str| !["cli/", "kinds/", "api/"].iter().any(|layer| file.starts_with(layer));
    let has_text = |source: &str| source.split("#[cfg(test)]").next().unwrap().contains(text);
    sources().into_iter().filter(|(file, source)| is_shared(file) && has_text(source)).map(|(file, _)| file).collect()
}

#[test]
fn the_shared_layers_name_no_kind() {
    for kind in Kind::ALL {
        assert_eq!(shared_files_with(&format!("Kind::{kind}")), [""; 0], "{kind}");
    }
    for spec in ["BucketSpec", "BucketPolicySpec", "KmsKeySpec", "OrgTrailSpec"] {
        assert_eq!(shared_files_with(spec), [""; 0], "{spec}");
    }
}

#[test]
fn one_file_changes_the_claim() {
    let changing = sources().into_iter().filter(|(_, source)| source.contains(".claim = "));
    assert_eq!(Vec::from_iter(changing.map(|(file, _)| file)), ["resource/ownership.rs"]);
}
