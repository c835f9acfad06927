//! From a kernel's name in the source to its symbol, which C++ mangles.

use super::demangle;
use crate::{Error, Result};

/// Returns the symbol of the kernel `name`. `instances` pairs each template instance with the symbol that the compiler
/// gave it. `symbols` are all the module's kernels, if known.
pub(super) fn symbol_of<'a>(
    name: &'a str,
    instances: &'a [(String, String)],
    symbols: Option<&'a [String]>,
) -> Result<&'a str> {
    if let Some((_, symbol)) = instances.iter().find(|(instance, _)| same(instance, name)) {
        return Ok(symbol);
    }
    let Some(symbols) = symbols.filter(|symbols| symbols.iter().all(|symbol| symbol != name)) else { return Ok(name) };
    let matches: Vec<_> = symbols.iter().filter(|symbol| same(&demangle::name(symbol), name)).collect();
    match matches[..] {
        [symbol] => Ok(symbol),
        [] => {
            let mut names: Vec<_> = symbols.iter().map(|symbol| demangle::name(symbol)).collect();
            names.sort();
            let more = if names.len() > 12 { " and more" } else { "" };
            names.truncate(12);
            Err(missing(name, &format!("the module has {names:?}{more}")))
        }
        _ => Err(Error::invalid(format!("{name:?} is overloaded, as {matches:?}"), "ask for one of those symbols")),
    }
}

pub(super) fn missing(name: &str, cause: &str) -> Error {
    let help = "check the name, and name a template's instance with `Source::instance`";
    Error::invalid(format!("cannot find the kernel {name:?}: {cause}"), help)
}

fn same(a: &str, b: &str) -> bool {
    a.replace(' ', "") == b.replace(' ', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_is_found_as_the_source_spells_it() {
        let symbols =
            ["f", "_Z5saxpyfPKfPfj", "_ZN7physics4stepIfLi4EEEvPT_", "_ZN12_GLOBAL__N_16hiddenEv", "_Z1gi", "_Z1gf"];
        let symbols = symbols.map(String::from);
        let find = |name| symbol_of(name, &[], Some(&symbols));
        for (name, index) in [("f", 0), ("saxpy", 1), ("physics::step<float,4>", 2), ("hidden", 3), ("_Z1gi", 4)] {
            assert_eq!(find(name).unwrap(), symbols[index]);
        }
        assert!(find("g").unwrap_err().cause().contains("overloaded"));
        assert!(find("float").unwrap_err().cause().contains(r#""physics::step<float, 4>", "saxpy""#));
    }
}
