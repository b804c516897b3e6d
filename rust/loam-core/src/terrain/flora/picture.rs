//! The textures of the cards, painted from pointed leaves. They are nearly white, so that they take any colour.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{UVec2, Vec2, Vec3};

use super::Model;
use crate::base::curves::heading;
use crate::base::hash::Rng;

/// RGBA, row by row.
pub struct Picture {
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub fn of(model: Model) -> Self {
        let size = UVec2::new(if model == Model::Conifer { 192 } else { 256 }, 256);
        // What is clear has a leaf's colour too, so that no fringe shows when it is scaled down.
        let mut picture = Self { size, pixels: vec![[225, 225, 225, 0]; size.element_product() as usize] };
        let (rng, middle) = (&mut Rng(1), size.as_vec2() / 2.0);
        match model {
            Model::Conifer => {
                for row in 0..15 {
                    let root = Vec2::new(middle.x, 246.0 - row as f32 * 13.5);
                    let length = (70.0 + row as f32 * 22.0).min(134.0 - row as f32 * 6.5);
                    for side in [-0.85, 0.0, 0.85] {
                        let way = heading(side + rng.between(-0.08, 0.08) - FRAC_PI_2);
                        let length = if side == 0.0 { 54.0 } else { length };
                        picture.leaf(root, way * length, 6.5, Vec3::splat(rng.between(0.72, 1.0)));
                    }
                }
            }
            Model::Flower => {
                for petal in 0..7 {
                    picture.leaf(middle, heading(TAU * petal as f32 / 7.0) * 126.0, 33.0, Vec3::ONE);
                }
                picture.leaf(middle - Vec2::X * 38.0, Vec2::X * 76.0, 34.0, Vec3::new(1.0, 0.8, 0.15));
            }
            _ => {
                for leaf in 0..74 {
                    let angle = leaf as f32 * 2.4;
                    let root = middle + heading(angle) * 86.0 * (1.0 - leaf as f32 / 74.0).sqrt();
                    let run = heading(angle + rng.between(-0.9, 0.9)) * rng.between(30.0, 41.0);
                    picture.leaf(root, run, 10.5, Vec3::splat(rng.between(0.76, 1.0)));
                }
            }
        }
        picture
    }

    fn leaf(&mut self, root: Vec2, run: Vec2, half_width: f32, colour: Vec3) {
        let low = (root.min(root + run) - half_width).as_uvec2();
        let high = (root.max(root + run) + half_width).as_uvec2().min(self.size - 1);
        for pixel in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| UVec2::new(x, y))) {
            let offset = pixel.as_vec2() - root;
            let (along, across) =
                (offset.dot(run) / run.length_squared(), offset.perp_dot(run) / run.length());
            if across.abs() < half_width * 4.0 * along * (1.0 - along) {
                let [r, g, b] =
                    (colour * (0.88 + 0.12 * along) * 255.0).to_array().map(|channel| channel as u8);
                self.pixels[(pixel.y * self.size.x + pixel.x) as usize] = [r, g, b, 255];
            }
        }
    }
}
