//! Checks each item of a plan and puts it on the grid. From here on, positions are whole cells and
//! heights whole millimetres, so that equal things compare equal.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::error::{PlanError, report};
use super::plan::{self, Plan};
use super::rect::Rect;
use super::{Side, items};

pub(super) const MAX_ITEMS: usize = 300_000;
pub(super) const MAX_METRES: f64 = 100_000.0;
/// The depths of all areas and the sides of all ramps added up, in cells. The work of a build follows this.
pub(super) const MAX_ROWS: i64 = 4_000_000;

pub(super) const MAX_STEPS: i64 = 200_000;

/// Millimetres.
pub(super) type Height = i32;

/// An index into [`Layout::materials`].
pub(super) type Material = u32;

const BUILT_IN_MATERIALS: [&str; 4] = ["concrete", "roof", "hazard", "grate"];
pub(super) const DEFAULT_MATERIAL: Material = 0;
pub(super) const ROOF_MATERIAL: Material = 1;
pub(super) const BAND_MATERIAL: Material = 2;
pub(super) const RAMP_MATERIAL: Material = 3;

/// Added to the material of a floor whose top is not drawn.
pub(super) const BARE: Material = 1 << 31;

/// The tallest step of a stair.
const RISER: Height = 200;

/// The thickness of floors and roofs.
pub(super) const SLAB: Height = 500;

/// A room or a doorway: a block of air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Area {
    pub rect: Rect,
    pub floor: Height,
    pub ceiling: Height,
    pub wall_material: Material,
    pub floor_material: Material,
    pub is_doorway: bool,
    /// The material of what is over it, if anything is.
    pub roof: Option<Material>,
    pub opens: Option<Side>,
}

impl Area {
    pub fn shares_height_with(&self, other: &Self) -> bool {
        self.floor < other.ceiling && other.floor < self.ceiling
    }
}

/// A ramp or a stair.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ramp {
    pub rect: Rect,
    pub from: Height,
    pub to: Height,
    pub rises: Side,
    /// None for a ramp.
    pub steps: i32,
}

/// A pillar or a pit.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Block {
    pub rect: Rect,
    pub bottom: Height,
    pub top: Height,
}

pub(super) struct Layout<'a> {
    plan: &'a Plan,
    pub cell_size: f64,
    /// Rooms, then doorways, each in the plan's order.
    pub areas: Vec<Area>,

    pub ramps: Vec<Ramp>,
    pub pillars: Vec<Block>,
    pub pits: Vec<Block>,
    pub materials: Vec<&'a str>,
    material_ids: FxHashMap<&'a str, Material>,
}

/// Materials that are `known` from an earlier layout keep their numbers.
pub(super) fn lay_out<'a>(plan: &'a Plan, known: &'a [String]) -> Result<Layout<'a>, Vec<PlanError>> {
    check_size(plan).map_err(|error| vec![error])?;
    let mut layout = Layout {
        plan,
        cell_size: plan.cell_size,
        areas: Vec::with_capacity(plan.rooms.len() + plan.doorways.len()),
        ramps: Vec::new(),
        pillars: Vec::new(),
        pits: Vec::new(),
        materials: BUILT_IN_MATERIALS.to_vec(),
        material_ids: BUILT_IN_MATERIALS.into_iter().zip(0..).collect(),
    };
    known.iter().for_each(|name| _ = layout.material(name));
    let mut errors = Vec::new();
    for (index, room) in plan.rooms.iter().enumerate() {
        let (wall_material, floor_material) =
            (layout.material(&room.wall_material), layout.material(&room.floor_material));
        match layout.area(index, [room.x, room.z], room.floor, room.height) {
            Ok(area) => layout.areas.push(Area {
                wall_material,
                floor_material,
                roof: area.roof.filter(|_| room.roof),
                ..area
            }),
            Err(error) => errors.push(error),
        }
    }
    for (index, doorway) in (plan.rooms.len()..).zip(&plan.doorways) {
        match layout.area(index, [doorway.x, doorway.z], doorway.floor, doorway.height) {
            Ok(area) => layout.areas.push(Area {
                is_doorway: true,
                roof: Some(BAND_MATERIAL),
                opens: doorway.opens,
                ..area
            }),
            Err(error) => errors.push(error),
        }
    }
    for (index, ramp) in plan.ramps.iter().enumerate() {
        errors.extend(layout.ramp(index, ramp).map(|it| layout.ramps.push(it)).err());
    }
    for index in 0..plan.pillars.len() {
        errors.extend(layout.pillar(index).map(|it| layout.pillars.push(it)).err());
    }
    for index in 0..plan.pits.len() {
        errors.extend(layout.pit(index).map(|it| layout.pits.push(it)).err());
    }
    if layout.ramps.iter().map(|it| i64::from(it.steps)).sum::<i64>() > MAX_STEPS {
        errors.push(PlanError::TooManySteps);
    }
    let depths = layout.areas.iter().map(|area| area.rect.high.y - area.rect.low.y);
    let sides = layout.ramps.iter().map(|ramp| (ramp.rect.high - ramp.rect.low).element_sum());
    let blocks = layout.pillars.iter().chain(&layout.pits).map(|it| it.rect.size().y);
    if depths.chain(sides).chain(blocks).map(i64::from).sum::<i64>() > MAX_ROWS {
        errors.push(PlanError::TooManyRows);
    }
    report(errors)?;
    Ok(layout)
}

fn check_size(plan: &Plan) -> Result<(), PlanError> {
    let items =
        plan.rooms.len() + plan.doorways.len() + plan.ramps.len() + plan.pillars.len() + plan.pits.len();
    if plan.rooms.is_empty() {
        Err(PlanError::NoRooms)
    } else if items > MAX_ITEMS {
        Err(PlanError::TooManyItems(items))
    } else if !plan::CELL_SIZES.contains(&plan.cell_size) {
        Err(PlanError::CellSize(plan.cell_size))
    } else {
        Ok(())
    }
}

fn describe(noun: &str, index: usize, x: [f64; 2], z: [f64; 2]) -> String {
    format!("{noun} {} (x {x:?}, z {z:?})", index + 1)
}

fn near(item: &impl Fn() -> String, key: &'static str, value: f64) -> Result<f64, PlanError> {
    if value.abs() <= MAX_METRES { Ok(value) } else { Err(PlanError::TooFar { item: item(), key, value }) }
}

fn millimetres(item: &impl Fn() -> String, key: &'static str, metres: f64) -> Result<Height, PlanError> {
    Ok((near(item, key, metres)? * 1000.0).round() as Height)
}

impl<'a> Layout<'a> {
    /// How a message refers to the area with this index. People count from 1.
    pub fn describe(&self, index: usize) -> String {
        match self.plan.rooms.get(index) {
            Some(room) => plan::describe_room(index, &room.name),
            None => {
                let index = index - self.plan.rooms.len();
                describe("doorway", index, self.plan.doorways[index].x, self.plan.doorways[index].z)
            }
        }
    }

    pub fn describe_pillar(&self, index: usize) -> String {
        describe("pillar", index, self.plan.pillars[index].x, self.plan.pillars[index].z)
    }

    pub fn describe_pit(&self, index: usize) -> String {
        describe("pit", index, self.plan.pits[index].x, self.plan.pits[index].z)
    }

    fn material(&mut self, name: &'a str) -> Material {
        *self.material_ids.entry(name).or_insert_with(|| {
            self.materials.push(name);
            self.materials.len() as Material - 1
        })
    }

    fn rect(&self, item: &impl Fn() -> String, [x, z]: [[f64; 2]; 2]) -> Result<Rect, PlanError> {
        let cell_size = self.cell_size;
        let snap = |axis: &'static str, edge: f64| {
            let cells = (near(item, axis, edge)? / cell_size).round();
            if (cells * cell_size - edge).abs() > 0.001 + 1e-9 {
                let nearest = (cells * cell_size * 1e6).round() / 1e6;
                return Err(PlanError::OffGrid { item: item(), axis, edge, cell_size, nearest });
            }
            Ok(cells as i32)
        };
        let first = IVec2::new(snap("x", x[0])?, snap("z", z[0])?);
        let second = IVec2::new(snap("x", x[1])?, snap("z", z[1])?);
        let rect = Rect::between(first, second);
        if rect.is_empty() { Err(PlanError::NoArea(item())) } else { Ok(rect) }
    }

    fn area(&self, index: usize, ranges: [[f64; 2]; 2], floor: f64, height: f64) -> Result<Area, PlanError> {
        let item = &|| self.describe(index);
        let rect = self.rect(item, ranges)?;
        let floor = millimetres(item, "floor", floor)?;
        let ceiling = floor + millimetres(item, "height", height)?;
        if ceiling <= floor {
            return Err(PlanError::NoHeight { item: item(), height });
        }
        let (wall_material, floor_material) = (DEFAULT_MATERIAL, DEFAULT_MATERIAL);
        Ok(Area {
            rect,
            floor,
            ceiling,
            wall_material,
            floor_material,
            is_doorway: false,
            roof: Some(ROOF_MATERIAL),
            opens: None,
        })
    }

    fn pillar(&self, index: usize) -> Result<Block, PlanError> {
        let (item, items::Pillar { x, z, floor, height }) =
            (&|| self.describe_pillar(index), self.plan.pillars[index].clone());
        let (rect, bottom) = (self.rect(item, [x, z])?, millimetres(item, "floor", floor)?);
        match millimetres(item, "height", height)? {
            0 => Ok(Block { rect, bottom, top: Height::MAX }),
            ..0 => Err(PlanError::NoHeight { item: item(), height }),
            rise => Ok(Block { rect, bottom, top: bottom + rise }),
        }
    }

    fn pit(&self, index: usize) -> Result<Block, PlanError> {
        let (item, items::Pit { x, z, floor, depth }) =
            (&|| self.describe_pit(index), self.plan.pits[index].clone());
        let (rect, top) = (self.rect(item, [x, z])?, millimetres(item, "floor", floor)?);
        match millimetres(item, "depth", depth)? {
            ..=0 => Err(PlanError::NoDepth { item: item(), depth }),
            drop => Ok(Block { rect, bottom: top - drop, top }),
        }
    }

    fn ramp(&self, index: usize, ramp: &items::Ramp) -> Result<Ramp, PlanError> {
        let item = &|| describe("ramp", index, ramp.x, ramp.z);
        let rect = self.rect(item, [ramp.x, ramp.z])?;
        let (from, to) = (millimetres(item, "from", ramp.from)?, millimetres(item, "to", ramp.to)?);
        if to <= from {
            return Err(PlanError::RampFalls { item: item(), from: ramp.from, to: ramp.to });
        }
        let run = f64::from((rect.high - rect.low).dot(ramp.rises.direction().abs())) * self.cell_size;
        let rise = f64::from(to - from) / 1000.0;
        if rise > run + 0.001 {
            let degrees = libm::atan2(rise, run).to_degrees();
            return Err(PlanError::RampTooSteep { item: item(), degrees, length: rise });
        }
        Ok(Ramp {
            rect,
            from,
            to,
            rises: ramp.rises,
            steps: if ramp.steps { (to - from + RISER - 1) / RISER } else { 0 },
        })
    }
}
