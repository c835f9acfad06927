//! The library's advice names its API. This says the same in flags and commands.

/// A phrase of the library's, and ours.
const PHRASES: &[(&str, &str)] = &[
    ("`SyncMode::Bridge`", "--sync bridge"),
    ("`Memory::Staged`", "--memory staged"),
    ("`Engine::Builtin`", "--matmul builtin"),
    ("`Engine::Library`", "--matmul library"),
    ("`Context::set_timeout`", "--timeout"),
    ("`Survey::pairs`", "`vkhip devices`"),
    ("present by copy (`Present::Copy`)", "use --present copy"),
    ("a `Canvas` needs no window", "`vkhip render` needs no window"),
    ("change the image's size", "use a smaller --resolution"),
    ("report it with this message", "report it with the page that `vkhip check --report` writes"),
    // `scripts/packages.sh` looks for its name in these.
    ("install NVIDIA's wheels with pip", "run scripts/demo, which fetches NVIDIA's wheels"),
    ("(libvulkan1 on Debian and Ubuntu)", "(libvulkan1 on Debian and Ubuntu), or run scripts/demo, which does"),
];

/// What a user of the command line can do about `error`.
pub fn advice(error: &vkhip::Error) -> String {
    PHRASES.iter().fold(error.help().to_owned(), |help, (theirs, ours)| help.replace(theirs, ours))
}

#[cfg(test)]
mod tests {
    use super::PHRASES;

    /// The library's lines of code, without their comments.
    fn library() -> Vec<String> {
        let files = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/src/**/*.rs")).unwrap().map(Result::unwrap);
        let texts = files
            .filter(|path| !path.iter().any(|part| part == "bin"))
            .map(|path| std::fs::read_to_string(path).unwrap());
        let code = |text: String| {
            text.lines().filter(|line| !line.trim().starts_with("//")).map(str::to_owned).collect::<Vec<_>>()
        };
        texts.flat_map(code).collect()
    }

    #[test]
    fn the_library_has_each_phrase_and_names_no_flag_command_or_script() {
        let library = library();
        for (phrase, _) in PHRASES {
            assert!(library.iter().any(|line| line.contains(phrase)), "the library no longer says {phrase:?}");
        }
        let ours = ["(--", " --", "`vkhip ", "scripts/"];
        let strays: Vec<_> = library.iter().filter(|line| ours.iter().any(|word| line.contains(word))).collect();
        assert!(strays.is_empty(), "{strays:#?}");
    }
}
