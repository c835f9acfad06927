//! Working out why HIP sees no GPU, since HIP returns the same error code for every cause.

use std::io;
use std::path::Path;

use crate::{Error, ErrorKind};

/// How HIP reaches the driver.
enum Door {
    /// Through `/dev/kfd`. Holds the error from opening that file, if there is one.
    Linux(Option<io::ErrorKind>),
    Wsl,
    Windows,
}

pub fn error(cause: &str, runtime: &Path) -> Error {
    let filters = ["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];
    let filter = filters.into_iter().find(|name| std::env::var_os(name).is_some());
    let door = if cfg!(windows) {
        Door::Windows
    } else if Path::new("/dev/dxg").exists() {
        Door::Wsl
    } else {
        Door::Linux(std::fs::File::options().read(true).write(true).open("/dev/kfd").err().map(|error| error.kind()))
    };
    let cause = format!("ROCm is installed but sees no GPU: {cause}, in {}", runtime.display());
    Error::new(ErrorKind::NoDevice, cause, help(filter, door, runtime))
}

fn help(filter: Option<&str>, door: Door, runtime: &Path) -> String {
    match (filter, door) {
        (_, Door::Linux(Some(io::ErrorKind::PermissionDenied))) => {
            "you may not open /dev/kfd; run `sudo usermod -aG render,video $USER` and log in again".into()
        }
        (Some(filter), _) => format!("{filter} is set and may hide it; unset it"),
        (None, Door::Linux(Some(_))) => {
            "there is no /dev/kfd; load the amdgpu driver, or pass the device into the container".into()
        }
        (None, Door::Linux(None)) => "check that this version of ROCm supports the card".into(),
        (None, Door::Wsl) => "under WSL 2, install AMD's Windows driver and the ROCm that is made for WSL".into(),
        (None, Door::Windows) => format!(
            "{} may be older than the driver; update it, or point HIP_PATH at a newer SDK that supports the card",
            runtime.display()
        ),
    }
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::{NotFound, PermissionDenied};

    use super::Door::*;

    #[test]
    fn the_advice_names_the_likeliest_cause() {
        let help = |filter, door| super::help(filter, door, "sdk/amdhip64_6.dll".as_ref());
        assert!(help(Some("HIP_VISIBLE_DEVICES"), Linux(Some(PermissionDenied))).contains("usermod -aG render"));
        assert!(help(Some("HIP_VISIBLE_DEVICES"), Linux(None)).contains("HIP_VISIBLE_DEVICES is set"));
        assert!(help(None, Linux(Some(NotFound))).contains("no /dev/kfd"));
        assert!(help(None, Linux(None)).contains("supports the card"));
        assert!(help(None, Wsl).contains("WSL") && !help(None, Wsl).contains("amdgpu"));
        assert!(help(None, Windows).contains("sdk/amdhip64_6.dll may be older"));
    }
}
