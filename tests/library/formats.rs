//! The images that are tested.

use vkhip::ash::vk::{Format, ImageUsageFlags as Usage};

/// With the bytes of a pixel.
pub const FORMATS: [(Format, usize); 13] = [
    (Format::R8_UNORM, 1),
    (Format::R8G8_UNORM, 2),
    (Format::R8G8B8A8_UNORM, 4),
    (Format::B8G8R8A8_UNORM, 4),
    (Format::R16_UNORM, 2),
    (Format::R16G16_UNORM, 4),
    (Format::R16G16B16A16_UNORM, 8),
    (Format::R16_SFLOAT, 2),
    (Format::R16G16_SFLOAT, 4),
    (Format::R16G16B16A16_SFLOAT, 8),
    (Format::R32_SFLOAT, 4),
    (Format::R32G32_SFLOAT, 8),
    (Format::R32G32B32A32_SFLOAT, 16),
];

pub const USES: [Usage; 4] = [Usage::TRANSFER_SRC, Usage::SAMPLED, Usage::STORAGE, Usage::COLOR_ATTACHMENT];
