//! Opening a context from a description.

use std::time::Duration;

use vkhip::ErrorKind::{NoDevice, Unsupported};
use vkhip::ash::{khr, vk};
use vkhip::vulkan::Features;
use vkhip::{Context, ContextDesc, SharedBuffer};

use crate::support::{assert_refused, backends};

fn desc() -> ContextDesc {
    ContextDesc::new().backends(backends())
}

#[test]
fn an_extension_that_is_required_is_enabled_or_named_and_an_optional_one_is_enabled_if_offered() {
    let (offered, unknown) = (khr::push_descriptor::NAME, c"VK_EXT_no_such_thing");
    let context =
        Context::with(&desc().optional_extensions(&[unknown, offered]).optional_instance_extensions(&[unknown]))
            .unwrap();
    assert!(context.vulkan().has_enabled(offered) && !context.vulkan().has_enabled(unknown));
    assert!(!Context::with(&desc()).unwrap().vulkan().has_enabled(offered));
    assert_refused(Context::with(&desc().extensions(&[unknown])), Unsupported, "lacks VK_EXT_no_such_thing");
    assert_refused(Context::with(&desc().instance_extensions(&[unknown])), Unsupported, "lacks VK_EXT_no_such_thing");
}

#[test]
fn a_feature_is_enabled_or_named() {
    let mut features = Features::default();
    features.vulkan_1_2.buffer_device_address = vk::TRUE;
    let validation = vkhip::vulkan::Validation::default();
    let context = Context::with(&desc().features(features).validation(&validation)).unwrap();
    let buffer = SharedBuffer::<u8>::new(&context, 64).unwrap();
    let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.vulkan());
    // SAFETY: the feature is on, and with it the buffer has the usage. The validation layer says if not.
    let address = unsafe { context.vulkan().raw().get_buffer_device_address(&info) };
    assert!(address != 0 && validation.messages() == 0);

    // No desktop GPU has ASTC textures.
    features.vulkan_1_0.texture_compression_astc_ldr = vk::TRUE;
    assert_refused(
        Context::with(&desc().features(features)),
        Unsupported,
        "lacks the feature texture_compression_astc_ldr",
    );
}

#[test]
fn a_device_is_chosen_by_its_index_or_name_and_gets_the_timeout() {
    let (_, survey) = desc().survey().unwrap();
    let (last, timeout) = (survey.pairs.len() - 1, Duration::from_secs(7));
    let by_index = Context::with(&desc().device(&*last.to_string()).timeout(timeout)).unwrap();
    assert_eq!(
        (by_index.index(), by_index.hip().timeout(), by_index.vulkan().timeout()),
        (Some(last), timeout, timeout)
    );
    assert_eq!(Context::with(&desc().device(&*survey.pairs[0].hip.name.to_uppercase())).unwrap().index(), Some(0));
    assert_refused(Context::with(&desc().device("voodoo")), NoDevice, "no device \"voodoo\"");
    assert_refused(Context::with(&desc().backends(&[])), NoDevice, "there is no device");
}
