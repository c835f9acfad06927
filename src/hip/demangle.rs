//! From a C++ symbol back to what the source says.

use cpp_demangle::{DemangleOptions, Symbol};

/// Returns a function's name, such as `physics::step<float>`. The name of an `extern "C"` function is its symbol.
pub fn name(symbol: &str) -> String {
    demangled(symbol, DemangleOptions::new().no_return_type().no_params())
}

/// Returns a function's parameter types, with their parentheses.
#[cfg(target_os = "linux")]
pub fn parameters(symbol: &str) -> String {
    demangled(symbol, DemangleOptions::new().no_return_type()).replacen(&name(symbol), "", 1)
}

fn demangled(symbol: &str, options: DemangleOptions) -> String {
    // Only a symbol that starts with `_Z` is demangled. Otherwise `f` would be read as the type `float`.
    let mangled = Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    let text = mangled.and_then(|mangled| mangled.demangle_with_options(&options).ok());
    text.map_or(symbol.into(), |text| text.replace("(anonymous namespace)::", ""))
}
