//! Taking the user's name and home folder out of a report.

pub struct Anonymous {
    homes: Vec<String>,
    users: Vec<String>,
}

impl Anonymous {
    pub fn new() -> Self {
        let variables = |names: &[&str]| names.iter().filter_map(|name| std::env::var(name).ok()).collect();
        Self { homes: variables(&["HOME", "USERPROFILE"]), users: variables(&["USER", "LOGNAME", "USERNAME"]) }
    }

    pub fn hide(&self, text: &str) -> String {
        anonymous(text, &self.homes, &self.users)
    }
}

/// Puts `~` for a home folder, and `USER` for a user's name wherever it is a whole word.
fn anonymous(text: &str, homes: &[String], users: &[String]) -> String {
    let homes = homes.iter().map(|home| home.trim_end_matches(['/', '\\'])).filter(|home| !home.is_empty());
    let text = homes.clone().fold(text.to_owned(), |text, home| text.replace(home, "~"));
    let names = users.iter().map(String::as_str).chain(homes.filter_map(|home| home.rsplit(['/', '\\']).next()));
    names.filter(|name| !name.is_empty()).fold(text, |text, name| {
        let is_edge = |neighbour: Option<char>| !neighbour.is_some_and(char::is_alphanumeric);
        let whole = |&(at, _): &(usize, &str)| {
            is_edge(text[..at].chars().next_back()) && is_edge(text[at + name.len()..].chars().next())
        };
        text.rmatch_indices(name)
            .filter(whole)
            .fold(text.clone(), |text, (at, _)| format!("{}USER{}", &text[..at], &text[at + name.len()..]))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_home_and_a_name_go_and_words_that_merely_contain_the_name_stay() {
        let hide = |text, home: &str| super::anonymous(text, &[home.into()], &["al".into()]);
        assert_eq!(hide("/home/al/x /scratch/al/local al.so", "/home/al/"), "~/x /scratch/USER/local USER.so");
        assert_eq!(hide(r"C:\Users\Al B\x D:\Al B", r"C:\Users\Al B"), r"~\x D:\USER");
        assert_eq!(hide("/usr/lib", "/"), "/usr/lib");
    }
}
