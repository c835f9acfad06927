//! The library's windows, on a virtual display. Each test has a process, and so an event loop, to itself.

use vkhip::ErrorKind::{InvalidArgument, NoDisplay, Unsupported};
use vkhip::display::{self, Button, Input, Present, Window, WindowDesc};
use vkhip::hip::Backend;
use vkhip::vulkan::Validation;
use vkhip::{Context, ContextDesc};
use winit::event_loop::EventLoop;
use winit::platform::x11::EventLoopBuilderExtX11;

use crate::alone::alone_with;
use crate::desktop::Desktop;
use crate::support::eventually;

fn without_a_display(test: impl FnOnce()) {
    alone_with(|command| _ = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), test);
}

fn use_display(desktop: &Desktop) {
    // SAFETY: the process's only other thread is the harness, which is waiting for this one.
    unsafe { std::env::set_var("DISPLAY", &desktop.display) };
}

/// Lavapipe, which can present to any X server.
fn on_lavapipe(desc: ContextDesc, test: impl FnOnce(&Desktop, &Context)) {
    without_a_display(|| {
        let (desktop, validation) = (Desktop::new(), Validation::default());
        use_display(&desktop);
        test(
            &desktop,
            &Context::with(&desc.backends(&[Backend::Cpu]).device("llvmpipe").validation(&validation)).unwrap(),
        );
        assert_eq!(validation.messages(), 0);
    });
}

/// X11's number for it, found by a title that no other window has.
fn id_of(desktop: &Desktop, window: &mut Window) -> u32 {
    let title = format!("test-{}", fastrand::u64(..));
    window.set_title(&title);
    eventually("the title", || desktop.xdotool(&format!("search --name {title}")).trim().parse().ok())
}

/// Draws in `colour` until the screen shows that over all of a window of `size`.
#[track_caller]
fn shows(desktop: &Desktop, window: &mut Window, colour: [u8; 3], size: (u32, u32)) {
    let [red, green, blue] = colour.map(|channel| f32::from(channel) / 255.0);
    let id = id_of(desktop, window);
    eventually("the colour", || {
        window.draw(|frame| frame.clear([red, green, blue, 1.0])).unwrap();
        desktop.screenshot(id).filter(|shot| shot.dimensions() == size && shot.pixels().all(|pixel| pixel.0 == colour))
    });
}

fn resized_clicked_closed_and_opened_again(desktop: &Desktop, context: &Context) {
    for present in [Present::Swapchain, Present::Copy] {
        let desc = WindowDesc::new("test").size_in_pixels([200, 120]).present(present);
        let mut window = Window::open(context.vulkan(), &desc).unwrap();
        let id = id_of(desktop, &mut window);
        assert_eq!(window.present(), present);
        shows(desktop, &mut window, [200, 100, 50], (200, 120));
        desktop.xdotool(&format!("windowsize {id} 333 77"));
        shows(desktop, &mut window, [1, 2, 3], (333, 77));
        assert_eq!(window.picture().unwrap().pixels(), [[1, 2, 3, 255]; 333 * 77]);

        desktop.xdotool(&format!("windowactivate --sync {id} mousemove --window {id} 30 40 click 1"));
        while window.next_input(None).unwrap() != Input::Pressed(Button::Left) {}
        assert!(window.is_open());
        desktop.xdotool("key alt+F4");
        eventually("the request to close", || (!window.is_open()).then_some(()));
        assert!(!window.draw(|_| panic!("a closed window is not drawn")).unwrap());
        drop(window);
        eventually("the window to go", || desktop.screenshot(id).is_none().then_some(()));
    }
}

#[test]
fn a_window_is_resized_clicked_closed_and_opened_again() {
    on_lavapipe(ContextDesc::new().presenting(), resized_clicked_closed_and_opened_again);
}

#[test]
fn so_is_one_whose_event_loop_is_on_the_callers_thread() {
    on_lavapipe(ContextDesc::new().presenting(), |desktop, context| {
        display::use_this_thread().unwrap();
        resized_clicked_closed_and_opened_again(desktop, context);
        let threads = std::fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path().join("comm"));
        assert!(
            threads.filter_map(|name| std::fs::read_to_string(name).ok()).all(|name| !name.contains("vkhip windows"))
        );
    });
}

#[test]
fn several_threads_each_have_a_window_and_the_loop_outlasts_them() {
    on_lavapipe(ContextDesc::new().presenting(), |desktop, context| {
        let open = || Window::open(context.vulkan(), &WindowDesc::new("test").size_in_pixels([150, 100])).unwrap();
        std::thread::scope(|scope| {
            for colour in [[255, 0, 0], [0, 0, 255]] {
                scope.spawn(move || shows(desktop, &mut open(), colour, (150, 100)));
            }
        });
        shows(desktop, &mut open(), [0, 255, 0], (150, 100));
        assert_eq!(display::use_this_thread().unwrap_err().kind(), InvalidArgument);
    });
}

#[test]
fn without_the_extensions_a_window_presents_by_copy_and_says_why() {
    on_lavapipe(ContextDesc::new(), |desktop, context| {
        let desc = WindowDesc::new("test").size_in_pixels([150, 100]);
        let mut window = Window::open(context.vulkan(), &desc).unwrap();
        assert!(
            window.present() == Present::Copy && window.fallback_reason().unwrap().cause().contains("VK_KHR_surface")
        );
        shows(desktop, &mut window, [10, 20, 30], (150, 100));
        assert_eq!(
            Window::open(context.vulkan(), &desc.clone().present(Present::Swapchain)).unwrap_err().kind(),
            Unsupported
        );
        assert_eq!(Window::open(context.vulkan(), &desc.size([0, 5])).unwrap_err().kind(), InvalidArgument);
    });
}

#[test]
fn losing_the_x_server_closes_the_windows_and_does_not_end_the_process() {
    without_a_display(|| {
        let desktop = Desktop::new();
        use_display(&desktop);
        let context =
            Context::with(&ContextDesc::new().presenting().backends(&[Backend::Cpu]).device("llvmpipe")).unwrap();
        let desc = WindowDesc::new("test").size_in_pixels([150, 100]);
        let windows = [Present::Swapchain, Present::Copy].map(|present| {
            let mut window = Window::open(context.vulkan(), &desc.clone().present(present)).unwrap();
            shows(&desktop, &mut window, [10, 20, 30], (150, 100));
            window
        });
        drop(desktop);
        for mut window in windows {
            while window.is_open() {
                window.draw(|frame| frame.clear([1.0; 4])).unwrap();
            }
        }
        assert_eq!(Window::open(context.vulkan(), &desc).unwrap_err().kind(), NoDisplay);
    });
}

#[test]
fn a_program_with_its_own_event_loop_is_told_so() {
    on_lavapipe(ContextDesc::new(), |_, context| {
        let _its_own = EventLoop::builder().with_any_thread(true).build().unwrap();
        let error = Window::open(context.vulkan(), &WindowDesc::new("test")).unwrap_err();
        assert!(error.kind() == InvalidArgument && error.cause().contains("event loop of its own"), "{error}");
    });
}

#[test]
fn no_display_is_an_error_and_one_that_comes_later_is_used() {
    without_a_display(|| {
        assert_eq!(display::connect().unwrap_err().kind(), NoDisplay);
        let desktop = Desktop::new();
        use_display(&desktop);
        display::connect().unwrap();
    });
}
