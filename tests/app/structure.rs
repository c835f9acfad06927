//! The shape that `docs/architecture.md` describes: imports point one way, and a name means one type.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The Rust files under `folder`, with their text.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let files = glob::glob(&format!("{folder}/**/*.rs")).unwrap().map(Result::unwrap);
    files.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Requires that no folder of `root` names one that comes before it in `layers`, and that there is no other folder.
fn imports_point_down(root: &str, layers: &[&str]) {
    for (index, layer) in layers.iter().enumerate() {
        let files = sources(&format!("{root}/{layer}"));
        assert!(!files.is_empty(), "{layer} has gone");
        for (path, text) in files {
            let code: String = text.lines().filter(|line| !line.trim().starts_with("//")).collect();
            let above = layers[..index].iter().find(|above| code.contains(&format!("crate::{above}")));
            assert!(above.is_none(), "{} names {above:?}", path.display());
        }
    }
    let folders = Path::new(root)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !sources(path.to_str().unwrap()).is_empty());
    assert_eq!(folders.filter(|path| !path.ends_with("bin")).count(), layers.len());
}

#[test]
fn imports_point_one_way() {
    imports_point_down("src/bin/vkhip", &["cli", "commands", "engine", "scenes", "draw", "files", "terminal"]);
    imports_point_down("src", &["viewer", "display", "wgpu", "interop", "hip", "vulkan", "sys"]);
}

/// Each name that a `use` brings in, with the path that it comes by.
fn imported(tree: &syn::UseTree, path: String, found: &mut Vec<(String, String)>) {
    match tree {
        syn::UseTree::Path(step) => imported(&step.tree, format!("{path}{}::", step.ident), found),
        syn::UseTree::Group(group) => group.items.iter().for_each(|tree| imported(tree, path.clone(), found)),
        syn::UseTree::Name(name) => found.push((name.ident.to_string(), path)),
        syn::UseTree::Rename(_) | syn::UseTree::Glob(_) => {}
    }
}

#[test]
fn in_the_application_no_name_means_two_types() {
    let mut meanings = BTreeMap::<String, BTreeSet<String>>::new();
    for (path, text) in sources("src/bin/vkhip") {
        let (mut found, here) = (Vec::new(), path.display().to_string());
        for item in syn::parse_file(&text).unwrap().items {
            match item {
                syn::Item::Struct(syn::ItemStruct { ident, .. })
                | syn::Item::Enum(syn::ItemEnum { ident, .. })
                | syn::Item::Trait(syn::ItemTrait { ident, .. })
                | syn::Item::Type(syn::ItemType { ident, .. }) => found.push((ident.to_string(), here.clone())),
                syn::Item::Use(item) => imported(&item.tree, String::new(), &mut found),
                _ => {}
            }
        }
        // Our own imports are counted where they are declared, and the standard library has two of some names itself.
        let is_counted = |origin: &str| {
            origin == here
                || ["vkhip::", "egui", "image::", "clap::", "glam::"].iter().any(|other| origin.starts_with(other))
        };
        for (name, origin) in
            found.into_iter().filter(|(name, origin)| name.starts_with(char::is_uppercase) && is_counted(origin))
        {
            meanings.entry(name).or_default().insert(origin);
        }
    }
    assert!(meanings.len() > 100 && meanings["Runner"].len() == 1);
    meanings.retain(|_, origins| origins.len() > 1);
    assert!(meanings.is_empty(), "{meanings:#?}");
}
