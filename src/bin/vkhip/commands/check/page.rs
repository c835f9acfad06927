//! `--report`: one page with everything in it, and nothing that says who ran it.

use std::fmt::Write;

use super::results::Results;

const STYLE: &str = "
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.05rem; margin-top: 2rem; }
table { border-collapse: collapse; width: 100%; }
td { padding: .25rem .6rem; border-top: 1px solid #8884; vertical-align: top; white-space: nowrap; }
td:last-child { white-space: normal; overflow-wrap: anywhere; width: 100%; }
figure { display: inline-block; margin: .4rem .4rem 0 0; color: #888; font-size: .85rem; }
img { width: 216px; display: block; }
.pass { color: #1a9850; } .FAIL { color: #e0342c; font-weight: bold; } .unsupported { color: #888; }";

pub fn html(results: &Results) -> String {
    let variables = |names: &[&str]| names.iter().filter_map(|name| std::env::var(name).ok()).collect::<Vec<_>>();
    let (homes, users) = (variables(&["HOME", "USERPROFILE"]), variables(&["USER", "LOGNAME", "USERNAME"]));
    let text = |text: &str| escape(&anonymous(text, &homes, &users));

    let (verdict, sabotage) =
        (if results.passed { "pass" } else { "FAIL" }, results.sabotage.as_deref().unwrap_or("none"));
    let mut page = format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n\
         <title>vkhip check: {verdict}</title>\n<style>{STYLE}</style>\n\
         <h1>vkhip check: <span class={verdict}>{verdict}</span></h1>\n<p>{}<br><b>{}</b>\n\
         <p>vkhip {} on {}. Sabotage: {sabotage}.\n",
        results.summary,
        text(&results.advice),
        results.version,
        text(&results.system),
    );
    for (heading, rows) in results.sections() {
        let _ = writeln!(page, "<h2>{}</h2>\n<table>", text(&heading));
        for row in rows {
            let word = row.outcome.status.word();
            let _ = write!(
                page,
                "<tr><td class={word}>{word}<td>{}<td><div>{}</div>",
                escape(&row.case),
                text(&row.outcome.detail)
            );
            for (picture, caption) in row.pictures.iter().zip(["expected", "actual", "difference × 8"]) {
                let image = format!("<img alt=\"{caption}\" src=\"data:image/png;base64,{}\">", escape(picture));
                let _ = write!(page, "<figure>{image}<figcaption>{caption}</figcaption></figure>");
            }
            page += "\n";
        }
        page += "</table>\n";
    }
    page
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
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
