//! Named slots, for a game's save menu.

use godot::classes::image::{Format, Interpolation};
use godot::classes::{Image, ImageTexture, Time};
use godot::global::Error;
use godot::prelude::*;
use loam_core::save::{Game, Slot, SlotError, SlotSummary, Version};
use serde_json::Value;

use super::LoamSave;
use super::transfer::{self, FOLDER, Failure, attempt, failure_of, on_disk, setting};
use crate::support::convert::{Optional, OptionalDictionary};
use crate::support::scene::scene_tree;
use crate::support::values::{decode, encode};
use crate::support::{Operation, is_headless, runtime};

/// A picture's longer side, in pixels.
const PICTURE_SIDE: i32 = 384;

#[derive(Default)]
struct LastWarning(String);

#[godot_api(secondary)]
impl LoamSave {
    /// Saves the game in a named slot, and keeps the slot's previous save as a backup. `details` are plain values for your
    /// menu, such as the chapter. Without `picture`, it takes one of the screen.
    #[func]
    fn save_slot(
        name: GString,
        #[opt(default = OptionalDictionary::EMPTY)] details: OptionalDictionary,
        #[opt(default = Optional::NULL)] picture: Optional<Image>,
    ) -> Error {
        let picture = picture.get().map_or_else(Self::capture_picture, |it| thumbnail(&it));
        let picture = picture.map(|it| it.save_jpg_to_buffer().to_vec()).unwrap_or_default();
        let details = encode(&details.get().to_variant()).map_err(|it| format!("its details hold {it}"));
        write(name, details, picture, true)
    }

    /// Loads a slot, as `load_game()` does a file. If the slot is damaged it loads the backup, returns `OK`, and sets
    /// `get_warning_message()`.
    #[func]
    fn load_slot(name: GString) -> Error {
        let mut warning = String::new();
        runtime::take::<LastWarning>();
        let error = transfer::load(&format!("the slot '{name}'"), |refuse| {
            let slot = slot_named(&name).map_err(refuse)?;
            let open = |version| transfer::open(&slot.read(version).map_err(failure)?);
            let is_damage = |error| ![Error::ERR_FILE_UNRECOGNIZED, Error::ERR_UNAUTHORIZED].contains(&error);
            open(Version::Latest).or_else(|(error, reason)| {
                let backup = is_damage(error).then(|| open(Version::Backup).ok()).flatten();
                warning = format!("The save '{name}' is damaged, so the one before it was loaded.");
                backup
                    .inspect(|_| _ = runtime::replace(LastWarning(warning.clone())))
                    .ok_or_else(|| refuse((error, reason)))
            })
        });
        match error {
            Error::OK if !warning.is_empty() => godot_warn!("LoamSave: {warning}"),
            _ => _ = runtime::take::<LastWarning>(),
        }
        error
    }

    /// Returns every slot, newest first, without loading any. Each dictionary has `name`, `time` (Unix time), `play_time`
    /// (seconds), `total_seconds` (of `LoamClock`), `scene`, `details` and `damaged`.
    #[func]
    fn list_slots() -> Array<VarDictionary> {
        let entry = |(slot, summary): (Slot, Option<SlotSummary>)| {
            let (is_damaged, SlotSummary { time, play_time, total_seconds, scene, details }) =
                (summary.is_none(), summary.unwrap_or_default());
            let details = decode(&details).filter(|it| it.get_type() == VariantType::DICTIONARY);
            vdict! {
                "name" => slot.name, "time" => time, "play_time" => play_time, "total_seconds" => total_seconds, "scene" => scene,
                "details" => &details.unwrap_or_else(|| VarDictionary::new().to_variant()), "damaged" => is_damaged,
            }
        };
        Slot::list(&on_disk(&setting(FOLDER))).into_iter().map(entry).collect()
    }

    /// Returns true if a slot has a save or a backup.
    #[func]
    fn has_slot(name: GString) -> bool {
        slot_named(&name).is_ok_and(|it| it.exists())
    }

    /// Returns a slot's picture, at most 384 pixels across, or `null` if it has none.
    #[func]
    fn get_slot_picture(name: GString) -> Option<Gd<ImageTexture>> {
        let (bytes, mut image) =
            (Some(slot_named(&name).ok()?.picture()).filter(|it| !it.is_empty())?, Image::new_gd());
        (image.load_jpg_from_buffer(&bytes.into()) == Error::OK)
            .then(|| ImageTexture::create_from_image(&image))?
    }

    /// Deletes a slot and its backup.
    #[func]
    fn delete_slot(name: GString) -> Error {
        let delete = || slot_named(&name)?.delete().map_err(failure);
        attempt(|| {
            delete().map_err(|(error, reason)| (error, format!("cannot delete the slot '{name}': {reason}.")))
        })
    }

    /// Returns a small picture of the last frame, or `null` with no renderer. Take it before your menu covers the screen, and
    /// pass it to `save_slot()`.
    #[func]
    fn capture_picture() -> Option<Gd<Image>> {
        thumbnail(&scene_tree().filter(|_| !is_headless())?.get_root()?.get_texture()?.get_image()?)
    }

    /// Returns a message for the player if the last `load_slot()` had to use the backup. Otherwise it is empty.
    #[func]
    fn get_warning_message() -> GString {
        runtime::read(|LastWarning(message)| GString::from(message))
    }
}

fn slot_named(name: &GString) -> Result<Slot, Failure> {
    Slot::new(&on_disk(&setting(FOLDER)), &name.to_string()).map_err(failure)
}

fn failure(error: SlotError) -> Failure {
    let code = match &error {
        SlotError::Save(error) => return failure_of(error),
        SlotError::Name | SlotError::TooLarge => Error::ERR_INVALID_PARAMETER,
        SlotError::Missing => Error::ERR_FILE_NOT_FOUND,
        SlotError::Io(_) => Error::ERR_FILE_CANT_OPEN,
    };
    (code, error.to_string())
}

/// A save that is written again at the end of an operation must not make a backup of its first draft.
fn write(name: GString, details: Result<Value, String>, picture: Vec<u8>, backs_up: bool) -> Error {
    let is_waiting = Operation::is_restoring();
    let store = |game: &Game, bytes: &[u8]| {
        let summary = SlotSummary {
            time: Time::singleton().get_unix_time_from_system(),
            play_time: game.play_time,
            total_seconds: runtime::clock().total_seconds(),
            scene: game.scene.clone(),
            details: details.clone().map_err(|fault| (Error::ERR_INVALID_DATA, fault))?,
        };
        slot_named(&name)?.write(summary, &picture, bytes, backs_up).map_err(|error| match error {
            SlotError::Io(error) => (Error::ERR_FILE_CANT_WRITE, error.to_string()),
            error => failure(error),
        })
    };
    let refuse = |(error, reason)| (error, format!("cannot write the slot '{name}': {reason}."));
    let error = if is_waiting { Error::OK } else { attempt(|| transfer::save(store).map_err(refuse)) };
    if error == Error::OK {
        Operation::save_afterwards(&GString::from(&format!("slot:{name}")), move || {
            _ = write(name, details, picture, backs_up && is_waiting)
        });
    }
    error
}

fn thumbnail(image: &Gd<Image>) -> Option<Gd<Image>> {
    let mut small = (!image.is_empty()).then(|| image.duplicate_resource())?;
    (!small.is_compressed() || small.decompress() == Error::OK).then_some(())?;
    let (size, is_linear) = (small.get_size(), [Format::RGBH, Format::RGBAH].contains(&small.get_format()));
    let size = (size * PICTURE_SIDE / size.x.max(size.y).max(PICTURE_SIDE)).coord_max(Vector2i::ONE);
    small.resize_ex(size.x, size.y).interpolation(Interpolation::TRILINEAR).done();
    small.convert(Format::RGB8);
    // A viewport with HDR 2D holds linear light.
    is_linear.then(|| small.linear_to_srgb());
    Some(small)
}
