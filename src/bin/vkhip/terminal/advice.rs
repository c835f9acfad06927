//! The library's hints, in the command line's words.

use vkhip::Hint;

/// What a user of the command line can do about `error`.
pub fn advice(error: &vkhip::Error) -> String {
    let Some((lead, hint)) = error.hint() else { return error.help().into() };
    let ours = match hint {
        Hint::UseBridge => "use the bridge (--sync bridge)",
        Hint::UseStagedMemory => "use staged memory (--memory staged)",
        Hint::UseBuiltinMatmul => "use the built-in kernel (--matmul builtin)",
        Hint::UseMatmulLibrary => "use the library (--matmul library)",
        Hint::PresentByCopy => "use --present copy",
        Hint::DrawOffScreen => "`vkhip --serve PORT` shows it in a browser, and `vkhip render` needs no window",
        Hint::ChangeImageSize => "use a smaller --resolution",
        Hint::RaiseTimeout => "raise the timeout (--timeout)",
        Hint::ListDevices => "`vkhip devices` has the details",
        // `scripts/packages.sh` looks for the name "scripts/demo" in this text.
        Hint::InstallNvidiaLibraries => {
            "run scripts/demo, which fetches NVIDIA's wheels, or install the CUDA toolkit and set CUDA_PATH"
        }
        Hint::InstallVulkanLoader => {
            "install the loader (libvulkan1 on Debian and Ubuntu), or run scripts/demo, which does"
        }
        Hint::Report => "report it with the page that `vkhip check --report` writes",
        _ => return error.help().into(),
    };
    format!("{lead}{ours}")
}
