//! Querying what an X server offers, over a connection of our own.

use std::sync::OnceLock;

use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{VisualClass, Visualid};
use x11rb::rust_connection::RustConnection;

use super::no_display;
use crate::Result;

/// The X extensions that winit needs. It panics if any is missing.
const NEEDED: [&str; 3] = ["RANDR", "XInputExtension", "XKEYBOARD"];

static VISUAL: OnceLock<Visualid> = OnceLock::new();

fn lacks(server: &RustConnection, extension: &'static str) -> bool {
    matches!(server.extension_information(extension), Ok(None))
}

/// Whether no GPU drives the X server.
pub fn is_virtual() -> bool {
    x11rb::connect(None).is_ok_and(|(server, _)| lacks(&server, "DRI3") && lacks(&server, "NV-GLX"))
}

/// Fails if the X server cannot show our windows. A server that does not answer is left for winit to report.
///
/// Keep the returned connection until winit has its own, since a server may reset when its last client goes.
pub fn examine() -> Result<Option<RustConnection>> {
    let Ok((server, screen)) = x11rb::connect(None) else { return Ok(None) };
    if let Some(name) = NEEDED.into_iter().find(|name| lacks(&server, name)) {
        let help = "turn that extension on; over SSH, use `ssh -Y`, since `ssh -X` hides it";
        return Err(no_display(format_args!("the X server offers no {name} extension")).with_help(help));
    }
    let screen = &server.setup().roots[screen];
    if ![24, 32].contains(&screen.root_depth) {
        let of_depth = |depth| screen.allowed_depths.iter().filter(move |allowed| allowed.depth == depth);
        let mut visuals = of_depth(24).chain(of_depth(32)).flat_map(|allowed| &allowed.visuals);
        let Some(plain) =
            visuals.find(|visual| visual.class == VisualClass::TRUE_COLOR && visual.red_mask == 0xff_0000)
        else {
            return Err(no_display(format_args!(
                "the X server has a depth of {}, and no 8-bit colour",
                screen.root_depth
            )));
        };
        VISUAL.get_or_init(|| plain.visual_id);
    }
    Ok(Some(server))
}

/// The visual with 8 bits a channel that [`examine`] found, if the screen's default has another depth.
pub fn visual() -> Option<Visualid> {
    VISUAL.get().copied()
}
