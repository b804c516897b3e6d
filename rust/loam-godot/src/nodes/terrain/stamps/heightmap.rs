use godot::classes::image::Format;
use godot::classes::notify::Node3DNotification;
use godot::classes::{FileAccess, Image};
use godot::prelude::*;
use loam_core::terrain::{HeightFormat, HeightImage, HeightImageError, Heightmap};

use super::{MAX_METRES, follow, lacks_terrain, note_edit, rectangle};
use crate::support::convert::{ToCore, ToEngine};
use crate::support::report::{assign, or_report, warnings};

const CLASS: &str = "LoamTerrainHeightmap3D";
const SHALLOW: &str = "The image has only 8 bits a channel, so the ground will have terraces. Use an EXR, a 16-bit PNG or a raw 16-bit file, and import it as a Loam Heightmap or read it with load_image().";

/// Shapes a rectangle of terrain from an image, and blends it into the land around.
///
/// It is centred on the node, with the image's X along the node's X and its Y along the node's Z. The node can be anywhere
/// in the terrain's world, and rotates and scales with its parents.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamTerrainHeightmap3D {
    /// The heights, in its red channel, up to 8,193 pixels a side. After changing its pixels, assign it again.
    #[export]
    #[var(set)]
    image: Option<Gd<Image>>,
    /// The width along X and the depth along Z, in metres. The image's corner pixels lie on the corners.
    #[export]
    #[var(set, hint = RANGE, hint_string = "1,8192,1,or_greater,suffix:m")]
    #[init(val = Heightmap::DEFAULT_SIZE.to_engine())]
    size: Vector2,
    /// How far a pixel of 1 is above one of 0, in metres. A pixel of 0 is at this node's level.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = Heightmap::DEFAULT_HEIGHT)]
    height: f32,
    /// The distance beyond the edge over which the ground blends back to its natural height, in metres.
    #[export(range = (0.0, 256.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Heightmap::DEFAULT_FALLOFF)]
    falloff: f32,
    pixels: Option<HeightImage>,
    base: Base<Node3D>,
}

fn is_shallow(image: &Gd<Image>) -> bool {
    let format = image.get_format().ord();
    !((Format::RF.ord()..=Format::RGBE9995.ord()).contains(&format) || format >= Format::R16.ord())
}

fn read(image: &Gd<Image>) -> Result<HeightImage, HeightImageError> {
    let size = image.get_size().to_core().as_uvec2();
    HeightImage::check_size(size)?;
    let mut copy = Image::new_gd();
    copy.copy_from(image);
    if copy.is_compressed() && copy.decompress() != godot::global::Error::OK {
        return Err(HeightImageError::File("the image is compressed in a way that Godot cannot undo".into()));
    }
    copy.clear_mipmaps();
    copy.convert(Format::RF);
    HeightImage::new(size, bytemuck::pod_collect_to_vec(copy.get_data().as_slice()))
}

#[godot_api]
impl INode3D for LoamTerrainHeightmap3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        follow(what, || self.to_gd());
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([
            lacks_terrain(&self.base()),
            (
                self.image.is_none(),
                "Give it an image. In the Import dock, import the file as a Loam Heightmap.",
            ),
            (self.image.as_ref().is_some_and(is_shallow), SHALLOW),
        ])
    }
}

#[godot_api]
impl LoamTerrainHeightmap3D {
    /// Reads an `.exr`, a `.png`, or a square raw 16-bit `.r16` or `.raw` file at its full precision, which Godot's own
    /// loaders do not. Returns `null` after an error.
    #[func]
    fn load_image(path: GString) -> Option<Gd<Image>> {
        let decode = || {
            let format = HeightFormat::of_extension(&path.get_extension().to_string())?;
            FileAccess::file_exists(&path)
                .then_some(())
                .ok_or(HeightImageError::File("there is no such file".into()))?;
            HeightImage::decode(FileAccess::get_file_as_bytes(&path).as_slice(), format)
        };
        let (image, is_shallow) = or_report(&format!("{CLASS}: cannot read '{path}'"), decode())?;
        if is_shallow {
            godot_warn!("{CLASS}: '{path}' has only 8 bits a channel, so the ground will have terraces.");
        }
        let (size, data) =
            (image.size().as_ivec2(), PackedByteArray::from(bytemuck::cast_slice::<_, u8>(image.pixels())));
        Image::create_from_data(size.x, size.y, false, Format::RF, &data)
    }

    #[func]
    fn set_image(&mut self, image: Option<Gd<Image>>) {
        let Some(pixels) = or_report(CLASS, image.as_ref().map(read).transpose()) else { return };
        if image.as_ref().is_some_and(is_shallow) {
            godot_warn!("{CLASS}: {SHALLOW}");
        }
        (self.image, self.pixels) = (image, pixels);
        note_edit();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_size(&mut self, size: Vector2) {
        assign("LoamTerrainHeightmap3D.size.x", &mut self.size.x, size.x, 1.0..=MAX_METRES);
        assign("LoamTerrainHeightmap3D.size.y", &mut self.size.y, size.y, 1.0..=MAX_METRES);
        note_edit();
    }

    #[func]
    fn set_height(&mut self, metres: f32) {
        assign("LoamTerrainHeightmap3D.height", &mut self.height, metres, -MAX_METRES..=MAX_METRES);
        note_edit();
    }

    #[func]
    fn set_falloff(&mut self, metres: f32) {
        assign("LoamTerrainHeightmap3D.falloff", &mut self.falloff, metres, 0.0..=MAX_METRES);
        note_edit();
    }
}

impl LoamTerrainHeightmap3D {
    pub(super) fn to_heightmap(&self) -> Option<Heightmap> {
        let (image, area) = (self.pixels.clone()?, rectangle(&self.base(), self.size, self.falloff)?);
        let basis = self.base().get_global_basis();
        let is_mirrored = basis.col_c().cross(basis.col_a()).y < 0.0;
        Some(Heightmap { image, area, height: self.height * basis.col_b().length(), is_mirrored })
    }
}
