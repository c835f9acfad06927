//! Our HIP bindings against those that the crates `rocmrc` and `cubecl-hip-sys` generated, for ROCm 6 and 7, and against
//! the headers themselves.
//!
//! Each of those builds for one ROCm at a time, so their source is read rather than compiled.

mod facts;
mod headers;

use std::path::{Path, PathBuf};

use facts::{Facts, facts};

fn parse(path: &Path) -> syn::File {
    syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Each opinion: the major version of ROCm, where it is from, and what it says.
fn second_opinions() -> Vec<(char, String, Facts)> {
    let metadata = std::process::Command::new(env!("CARGO")).args(["metadata", "--format-version=1"]).output().unwrap();
    assert!(metadata.status.success(), "{}", String::from_utf8_lossy(&metadata.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let source = |name: &str| {
        let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == name).unwrap();
        PathBuf::from(package["manifest_path"].as_str().unwrap()).with_file_name("src")
    };

    let mut opinions = Vec::new();
    // They are named by HIP's patch number.
    for (rocm, patch) in
        [("6.2", 41134), ("6.3", 42134), ("6.4", 43484), ("7.0", 51831), ("7.1", 52802), ("7.2", 53211)]
    {
        let file = parse(&source("cubecl-hip-sys").join(format!("bindings/bindings_{patch}.rs")));
        opinions.push((rocm.as_bytes()[0].into(), format!("cubecl-hip-sys for {rocm}"), facts(&file, "")));
    }
    let blas = parse(&source("rocmrc").join("hipblaslt/sys/mod.rs"));
    for rocm in ["06015", "06024", "06033", "06043", "07002", "07011", "07024"] {
        opinions.push((rocm.as_bytes()[1].into(), format!("rocmrc's hipBLASLt for {rocm}"), facts(&blas, rocm)));
    }
    for library in ["hip", "hiprtc"] {
        let file = parse(&source("rocmrc").join(library).join("sys/mod.rs"));
        opinions.push(('7', format!("rocmrc's {library}"), facts(&file, "07024")));
    }
    opinions
}

/// What our bindings say of all that the back end uses.
fn our_facts() -> Facts {
    let files = std::fs::read_dir("src/hip/backend/amd").unwrap();
    let code: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let words: Vec<_> = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    // Every struct, since each is in our bindings for being passed; and whatever else the back end names.
    let used =
        |(key, fact): &(String, String)| fact.starts_with("size") || words.contains(&key.rsplit('.').next().unwrap());
    let ours =
        ["hip", "hiprtc", "hipblaslt"].map(|name| facts(&parse(format!("src/sys/bindings/{name}.rs").as_ref()), ""));
    let ours: Facts = ours.into_iter().flatten().filter(used).filter(|(key, _)| !key.contains("Opaque_t")).collect();
    assert_eq!(ours["_hipblasLtMatmulAlgo_t"], "size and alignment (24, 8)");
    let vital = [
        "hipDeviceProp_tR0600.gcnArchName",
        "hipExternalMemoryHandleDesc_st.size",
        "hipExternalSemaphoreHandleDesc_st.handle",
    ];
    assert!(ours.len() > 150 && vital.iter().all(|&key| ours.contains_key(key)), "{ours:#?}");
    ours
}

#[test]
#[ignore = "needs Debian's ROCm: run scripts/amd"]
fn real_debian_headers_agree_with_every_size_offset_constant_and_signature_that_we_use() {
    let (ours, root) = (our_facts(), PathBuf::from(std::env::var_os("VKHIP_TEST_DEBIAN").unwrap()));
    let theirs = headers::facts(&root.join("usr/include"), &ours);
    let differing: Vec<_> =
        theirs.iter().filter(|(key, fact)| ours[*key] != **fact).map(|(key, fact)| (key, &ours[key], fact)).collect();
    println!("{} facts of {}", theirs.len(), ours.len());
    assert!(differing.is_empty(), "ours, then theirs: {differing:#?}");
    assert!(theirs.len() > 150 && theirs.contains_key("hipblasLtMatmul"), "{theirs:#?}");
}

#[test]
fn every_size_offset_constant_and_signature_that_we_use_agrees() {
    let (ours, opinions, mut problems) = (our_facts(), second_opinions(), Vec::new());
    for (key, fact) in &ours {
        let others: Vec<_> =
            opinions.iter().filter_map(|(major, source, facts)| Some((major, source, facts.get(key)?))).collect();
        let differing = others.iter().filter(|(_, _, theirs)| *theirs != fact);
        problems.extend(differing.map(|(_, source, theirs)| format!("{key} is {fact}, but {theirs} in {source}")));
        let unheard = ['6', '7'].into_iter().filter(|major| others.iter().all(|other| other.0 != major));
        problems.extend(unheard.map(|major| format!("nobody confirms {key} for ROCm {major}")));
    }
    println!("{} facts, against {} sets of bindings", ours.len(), opinions.len());
    assert!(problems.is_empty(), "{problems:#?}");
}
