//! Images on drivers that cannot share a linear one, or only seem to.

use hip_stand_in::{Machine, change_habits};
use vkhip::ash::vk::Format;
use vkhip::{ImageDesc, ImagePath, RingDesc};

use super::on;
use crate::images::both_ways;
use crate::support::validated;

#[test]
fn a_linear_image_that_is_refused_or_fails_its_trial_gives_way_to_the_next_path() {
    on(Machine::rocm_6(), "", || {
        validated(|context| {
            let image = ImageDesc::new([801, 7], Format::R8G8B8A8_UNORM);
            for (habit, reason, path) in [
                ("no-linear", "cannot share R8G8B8A8_UNORM", ImagePath::Copied),
                ("wrong-pitch", "failed its trial", ImagePath::Copied),
                ("no-import", "hipImportExternalMemory", ImagePath::Staged),
            ] {
                change_habits(habit);
                let ring = both_ways(&context, RingDesc::images(image), 4).unwrap();
                let skipped = ring.skipped().iter().find(|error| error.cause().starts_with("linear: ")).unwrap();
                assert!(ring.path() == path && skipped.cause().contains(reason), "{ring:?}: {skipped}");
                assert!(
                    both_ways(&context, RingDesc::images(image.path(ImagePath::Linear)), 4)
                        .unwrap_err()
                        .cause()
                        .contains(reason)
                );
            }
        });
    });
}
