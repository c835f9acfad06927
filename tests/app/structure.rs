//! The shape that `docs/architecture.md` describes: imports point one way, and a name means one type.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::Visit;

/// The Rust files under `folder`, with their text.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let files = glob::glob(&format!("{folder}/**/*.rs")).unwrap().map(Result::unwrap);
    files.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Collects the first step of every path that starts at the crate's root.
struct RootsNamed {
    /// How many `super`s lead from this file to the root.
    depth: usize,
    names: BTreeSet<String>,
}

impl RootsNamed {
    fn note(&mut self, path: &[String]) {
        let is_root = |steps: &[String]| {
            steps == ["crate"] || steps.len() == self.depth && steps.iter().all(|step| step == "super")
        };
        let after_root = (1..path.len()).find(|&steps| is_root(&path[..steps]));
        self.names.extend(after_root.map(|step| path[step].clone()));
    }
}

impl<'a> Visit<'a> for RootsNamed {
    fn visit_item_use(&mut self, item: &'a syn::ItemUse) {
        let mut found = Vec::new();
        imported(&item.tree, String::new(), &mut found);
        for (name, path) in found {
            self.note(&Vec::from_iter(format!("{path}{name}").split("::").map(str::to_owned)));
        }
    }

    fn visit_path(&mut self, path: &'a syn::Path) {
        self.note(&Vec::from_iter(path.segments.iter().map(|step| step.ident.to_string())));
        syn::visit::visit_path(self, path);
    }

    /// A macro's arguments are only tokens.
    fn visit_macro(&mut self, call: &'a syn::Macro) {
        let text = call.tokens.to_string();
        let names = text.split("crate :: ").skip(1).filter_map(|rest| rest.split(' ').next());
        self.names.extend(names.map(str::to_owned));
    }

    fn visit_item_mod(&mut self, module: &'a syn::ItemMod) {
        self.depth += 1;
        syn::visit::visit_item_mod(self, module);
        self.depth -= 1;
    }
}

fn roots_named(text: &str, depth: usize) -> BTreeSet<String> {
    let mut roots = RootsNamed { depth, names: BTreeSet::new() };
    roots.visit_file(&syn::parse_file(text).unwrap());
    roots.names
}

/// The folders that a file of `root` uses, also by the names that `lib.rs` gives to what is in `interop`.
fn folders_used(root: &str, path: &Path, text: &str) -> BTreeSet<String> {
    let depth = path.strip_prefix(root).unwrap().iter().count() - usize::from(path.ends_with("mod.rs"));
    let mut names = roots_named(text, depth);
    let mut of_interop = Vec::new();
    for item in syn::parse_file(&std::fs::read_to_string("src/interop/mod.rs").unwrap()).unwrap().items {
        if let syn::Item::Use(syn::ItemUse { vis: syn::Visibility::Public(_), tree, .. }) = item {
            imported(&tree, String::new(), &mut of_interop);
        }
    }
    if root == "src" && of_interop.iter().any(|(name, _)| names.contains(name)) {
        names.insert("interop".into());
    }
    names
}

#[test]
fn an_import_is_found_however_it_is_written() {
    let text = "
        use crate::{Result, a, b::{self, C}, d as e, f::*};
        use super::super::g;
        use super::beside;
        fn f() { crate::h::call(); assert!(crate::i::holds()); }
        mod tests { use super::super::beside; }
    ";
    assert_eq!(Vec::from_iter(roots_named(text, 2)), ["Result", "a", "b", "d", "f", "g", "h", "i"]);
}

/// Requires that no file of `folder` uses one of `others`.
fn uses_none_of(root: &str, folder: &str, others: &[&str]) {
    let files = sources(&format!("{root}/{folder}"));
    assert!(!files.is_empty(), "{folder} has gone");
    for (path, text) in files {
        let used = folders_used(root, &path, &text);
        let other = others.iter().find(|other| used.contains(**other));
        assert!(other.is_none(), "{} names {other:?}", path.display());
    }
}

/// Requires that no folder of `root` uses one that comes before it in `layers`, and that there is no other folder.
fn imports_point_down(root: &str, layers: &[&str]) {
    for (index, layer) in layers.iter().enumerate() {
        uses_none_of(root, layer, &layers[..index]);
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
    uses_none_of("src", "hip", &["vulkan"]);
}

#[test]
fn only_a_back_end_acts_on_who_made_a_device() {
    // The list of back ends, the sentence that names one to the user, and tests.
    let wording = ["hip/info.rs", "overlay/banner.rs", "tests.rs"];
    for (path, text) in sources("src") {
        let is_excused = path.starts_with("src/hip/backend") || wording.iter().any(|file| path.ends_with(file));
        let mut code =
            text.lines().take_while(|line| *line != "#[cfg(test)]").filter(|line| !line.trim().starts_with("//"));
        let line = code.find(|line| line.contains("Backend::Amd") || line.contains("Backend::Nvidia"));
        assert!(is_excused || line.is_none(), "{}: {line:?}", path.display());
    }
}

/// Each name that a `use` brings in, with the path that it comes by.
fn imported(tree: &syn::UseTree, path: String, found: &mut Vec<(String, String)>) {
    match tree {
        syn::UseTree::Path(step) => imported(&step.tree, format!("{path}{}::", step.ident), found),
        syn::UseTree::Group(group) => group.items.iter().for_each(|tree| imported(tree, path.clone(), found)),
        syn::UseTree::Name(name) => found.push((name.ident.to_string(), path)),
        syn::UseTree::Rename(name) => found.push((format!("{}::as {}", name.ident, name.rename), path)),
        syn::UseTree::Glob(_) => found.push(("*".into(), path)),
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

#[test]
fn each_link_to_a_line_of_code_lands_on_the_call_that_it_names() {
    let page = std::fs::read_to_string("docs/interop.md").unwrap();
    let mut links = 0;
    for link in page.split("[`").filter_map(|rest| rest.split(')').next()) {
        let Some((name, target)) = link.split_once("`](../") else { continue };
        let Some((file, number)) = target.split_once("#L") else { continue };
        let code = std::fs::read_to_string(file).unwrap();
        let line = code.lines().nth(number.parse::<usize>().unwrap() - 1);
        let is_code = |line: &&str| !line.trim_start().starts_with(['"', '/']);
        // `hipblasLtMatmul` must not be found in `hipblasLtMatmulDescCreate`.
        let has_name = |line: &str| line.split(name).skip(1).any(|rest| !rest.starts_with(char::is_alphanumeric));
        assert!(line.filter(is_code).is_some_and(has_name), "{name} is no longer at {target}");
        links += 1;
    }
    assert!(links > 20);
}
