//! The terrain's methods that change the ground, and that write it to a file.

use std::path::Path;

use godot::classes::{Engine, ProjectSettings};
use godot::global::Error;
use godot::prelude::*;
use loam_core::save::write_whole;
use loam_core::terrain::{Brush, EditSet, Edits, Grid, HeightFormat, HeightImage, Stroke};

use super::LoamTerrain3D;
use super::edits::LoamTerrainEdits;
use super::stamps::note_edit;
use crate::support::convert::ToCore;
use crate::support::jobs;
use crate::support::report::or_report;

#[godot_api(secondary)]
impl LoamTerrain3D {
    /// Changes the height by `amount` metres at a global position, falling smoothly to nothing at `radius`, which is from
    /// 1 to 256 m. In a game, edits are kept in saves. In the editor, they go into `edits`.
    #[func(gd_self)]
    fn sculpt(this: Gd<Self>, position: Vector3, radius: f32, amount: f32) {
        dab(this, "sculpt", Brush::Sculpt, position, radius, amount);
    }

    /// Brings the ground to the height of `position`. Like the other brushes, it has its full `strength`, from 0 to 1,
    /// over the inner half of `radius`.
    #[func(gd_self)]
    fn flatten(this: Gd<Self>, position: Vector3, radius: f32, #[opt(default = 1.0)] strength: f32) {
        dab(this, "flatten", Brush::Flatten, position, radius, strength);
    }

    /// Evens out bumps and edges.
    #[func(gd_self)]
    fn smooth(this: Gd<Self>, position: Vector3, radius: f32, #[opt(default = 1.0)] strength: f32) {
        dab(this, "smooth", Brush::Smooth, position, radius, strength);
    }

    /// Brings the ground to a straight slope between two points, which can be up to 512 m apart.
    #[func(gd_self)]
    fn ramp(this: Gd<Self>, from: Vector3, to: Vector3, radius: f32, #[opt(default = 1.0)] strength: f32) {
        let (from, to) = (from.to_core(), to.to_core());
        apply(this, "ramp", Stroke { brush: Brush::Flatten, from, to, radius, amount: strength });
    }

    /// Gives the ground the colour, grass and scatter of a biome, which is one of the `BIOME_` constants or the number of an
    /// added one. -1 erases what has been painted.
    #[func(gd_self)]
    fn paint_biome(
        this: Gd<Self>,
        position: Vector3,
        radius: f32,
        biome: i64,
        #[opt(default = 1.0)] strength: f32,
    ) {
        paint(this, "paint_biome", Brush::Biome, biome, (position, radius, strength));
    }

    /// Paints the ground layer with this number. -1 erases what has been painted, so that the layers' rules show again.
    #[func(gd_self)]
    fn paint_layer(
        this: Gd<Self>,
        position: Vector3,
        radius: f32,
        layer: i64,
        #[opt(default = 1.0)] strength: f32,
    ) {
        paint(this, "paint_layer", Brush::Layer, layer, (position, radius, strength));
    }

    /// Erases grass with an `amount` of -1, and adds it with 1. That also grows it where a biome or a layer has none.
    #[func(gd_self)]
    fn paint_grass(this: Gd<Self>, position: Vector3, radius: f32, amount: f32) {
        dab(this, "paint_grass", Brush::Grass, position, radius, amount);
    }

    /// Adds `amount` to the density of scatter. That begins at 0, and goes from -1 (none) to 1 (each rule as thick as in
    /// its best biome).
    #[func(gd_self)]
    fn paint_scatter(this: Gd<Self>, position: Vector3, radius: f32, amount: f32) {
        dab(this, "paint_scatter", Brush::Scatter, position, radius, amount);
    }

    /// Cuts a round hole in the ground, with its collision, grass and scatter.
    #[func(gd_self)]
    fn cut_hole(this: Gd<Self>, position: Vector3, radius: f32) {
        dab(this, "cut_hole", Brush::Ground, position, radius, -1.0);
    }

    /// Closes what `cut_hole()` has opened.
    #[func(gd_self)]
    fn fill_hole(this: Gd<Self>, position: Vector3, radius: f32) {
        dab(this, "fill_hole", Brush::Ground, position, radius, 1.0);
    }

    /// Removes all the edits that the running game has made. Those in `edits` stay.
    #[func]
    fn clear_edits(&mut self) {
        self.played.set(Edits::default());
        note_edit();
    }

    /// Writes the heights of a region to an `.exr`, a 16-bit `.png`, or a raw 16-bit `.r16` or `.raw` file, with one pixel a
    /// metre. A pixel of 0 is at `level`, and one of 1 is `height` above that. Only EXR holds pixels outside that range.
    #[func]
    fn export_heightmap(
        &mut self,
        path: GString,
        region: Rect2i,
        #[opt(default = 0.0)] level: f32,
        #[opt(default = 1.0)] height: f32,
    ) -> Error {
        let Some(land) = self.current_landscape() else { return Error::ERR_UNAVAILABLE };
        let encode = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
            let format = HeightFormat::of_extension(&path.get_extension().to_string())?;
            let (grid, size) = (
                Grid::try_new(region.position.to_core(), region.size.to_core())?,
                region.size.to_core().as_uvec2(),
            );
            HeightImage::check_size(size)?;
            if !(level.is_finite() && height.is_normal()) {
                return Err("level and height must be finite, and height must not be 0".into());
            }
            let mut pixels = vec![0.0; grid.sample_count()];
            land.fill_parallel(&jobs::pool(), grid, &mut pixels);
            pixels.iter_mut().for_each(|it| *it = (*it - level) / height);
            Ok(HeightImage::new(size, pixels)?.encode(format)?)
        };
        let label = format!("LoamTerrain3D: cannot export a heightmap to '{path}'");
        let Some(bytes) = or_report(&label, encode()) else { return Error::ERR_INVALID_PARAMETER };
        let file = ProjectSettings::singleton().globalize_path(&path).to_string();
        or_report(&label, write_whole(Path::new(&file), &bytes))
            .map_or(Error::ERR_FILE_CANT_WRITE, |()| Error::OK)
    }
}

fn paint(
    mut terrain: Gd<LoamTerrain3D>,
    method: &str,
    brush: fn(Option<usize>) -> Brush,
    number: i64,
    (position, radius, strength): (Vector3, f32, f32),
) -> Option<()> {
    let land = terrain.bind_mut().current_landscape()?;
    let (noun, count) = match brush(None) {
        Brush::Biome(_) => ("biome", terrain.bind().covering.biome_count()),
        _ => ("layer", land.cover.layer_count()),
    };
    if !(-1..count as i64).contains(&number) {
        godot_error!("LoamTerrain3D.{method}: {noun} must be from -1 to {}, not {number}.", count as i64 - 1);
        return None;
    }
    apply(terrain, method, Stroke::dab(brush(number.try_into().ok()), position.to_core(), radius, strength))
}

fn dab(terrain: Gd<LoamTerrain3D>, method: &str, brush: Brush, position: Vector3, radius: f32, amount: f32) {
    apply(terrain, method, Stroke::dab(brush, position.to_core(), radius, amount));
}

fn apply(mut terrain: Gd<LoamTerrain3D>, method: &str, stroke: Stroke) -> Option<()> {
    let (label, land) = (format!("LoamTerrain3D.{method}"), terrain.bind_mut().current_landscape()?);
    if Engine::singleton().is_editor_hint() {
        let edits = or_report(&label, land.edited(EditSet::Authored, stroke))?;
        let resource = terrain.bind_mut().edits.get_or_insert_with(LoamTerrainEdits::new_gd).clone();
        or_report(&label, resource.bind().check())?;
        LoamTerrainEdits::replace(resource, edits);
    } else {
        or_report(&label, terrain.bind_mut().played.apply(&land, stroke))?;
        note_edit();
    }
    Some(())
}
