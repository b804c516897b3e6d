//! Works out what is solid above each cell: a floor and a roof where an area owns it, and a wall
//! where one owns any of its eight neighbours. Each height of a cell is decided once, by the first
//! rule that reaches it, so solids never overlap and air never meets the outside by accident.
//!
//! The grid is never stored cell by cell. Equal rows form a band, and equal cells in it a run.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::Content::{Air, Solid};
use super::claims::{Claim, Stairwell};
use super::error::PlanError;
use super::layout::{Area, BAND_MATERIAL, Height, Layout, Material, ROOF_MATERIAL, Rect, SLAB};

/// Areas that may own or touch one cell.
pub(super) const MAX_STACK: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Span {
    pub bottom: Height,
    pub top: Height,
    pub material: Material,
}

impl Span {
    /// It becomes part of the last one if it carries that on.
    pub fn stack_on(self, spans: &mut Spans) {
        match spans.last_mut() {
            Some(last) if last.top == self.bottom && last.material == self.material => last.top = self.top,
            _ => spans.push(self),
        }
    }
}

/// Nearly every cell has this few.
pub(super) type Spans = SmallVec<[Span; 4]>;

/// What is above one cell, from the bottom up.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Column {
    pub solids: Spans,
    /// That of rooms and doorways, each with its walls' material. All other air is outside.
    air: Spans,
}

impl Column {
    /// The material of the walls round the millimetre above this height, if that is inside.
    pub fn walls_at(&self, y: Height) -> Option<Material> {
        self.air.iter().find(|air| (air.bottom..air.top).contains(&y)).map(|air| air.material)
    }
}

/// An index into [`Raster::columns`].
pub(super) type ColumnId = u32;
pub(super) const EMPTY: ColumnId = 0;

/// From this x to the next run's, every cell has this column. A band's last run is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub x: i32,
    pub column: ColumnId,
}

/// From this z to the next band's, every row has these runs. The last band has none.
pub(super) struct Band {
    pub z: i32,
    pub runs: Vec<Run>,
}

pub(super) struct Raster {
    pub columns: Vec<Column>,
    pub bands: Vec<Band>,
}

impl Raster {
    /// Whether there is no air in a block.
    pub fn is_solid(&self, rect: Rect, bottom: Height, top: Height) -> bool {
        let fills = |run: &Run| {
            let climb = |reached: Height, span: &Span| {
                if span.bottom <= reached { reached.max(span.top) } else { reached }
            };
            self.columns[run.column as usize].solids.iter().fold(bottom, climb) >= top
        };
        let covers = |band: &Band| {
            under(&band.runs, |run| run.x, rect.low.x, rect.high.x).is_some_and(|runs| runs.iter().all(fills))
        };
        under(&self.bands, |band| band.z, rect.low.y, rect.high.y)
            .is_some_and(|bands| bands.iter().all(covers))
    }
}

/// The runs or bands that lie from `low` to `high`, or `None` if that begins before the first.
fn under<T>(parts: &[T], start: impl Fn(&T) -> i32, low: i32, high: i32) -> Option<&[T]> {
    let first = parts.partition_point(|part| start(part) <= low).checked_sub(1)?;
    Some(&parts[first..parts.partition_point(|part| start(part) < high)])
}

/// An area's hold on a cell: twice its index, plus one if it only touches the cell. Stairwells are
/// numbered on from the areas.
type Hold = u32;

pub(super) fn rasterize(
    layout: &Layout,
    claims: &[Claim],
    stairwells: &[Stairwell],
) -> Result<Raster, PlanError> {
    let mut waiting: Vec<(Rect, Hold)> = Vec::new();
    for (index, (area, claim)) in (0..).zip(layout.areas.iter().zip(claims)) {
        waiting.extend(
            claim.rects.iter().flat_map(|&rect| [(rect, 2 * index), (walled(area, rect), 2 * index + 1)]),
        );
    }
    for (index, well) in (claims.len() as Hold..).zip(stairwells) {
        waiting.extend([(well.rect, 2 * index), (well.rect.grown(), 2 * index + 1)]);
    }
    waiting.sort_unstable_by_key(|(rect, _)| std::cmp::Reverse(rect.low.y));
    let mut rows: Vec<i32> = waiting.iter().flat_map(|(rect, _)| [rect.low.y, rect.high.y]).collect();
    rows.sort_unstable();
    rows.dedup();

    let mut columns = Columns::new(layout, claims, stairwells);
    let mut edges: Vec<Edge> = Vec::new();
    let mut bands = Vec::with_capacity(rows.len());
    for z in rows {
        edges.retain(|edge| edge.until > z);
        while let Some((rect, hold)) = waiting.pop_if(|(rect, _)| rect.low.y == z) {
            let until = rect.high.y;
            edges.extend([(rect.low.x, true), (rect.high.x, false)].map(|(x, enters)| Edge {
                x,
                until,
                hold,
                enters,
            }));
        }
        // Nearly sorted already, which the stable sort is quick with.
        edges.sort_by_key(|edge| edge.x);
        bands.push(Band { z, runs: columns.runs(&edges, z)? });
    }
    Ok(Raster { columns: columns.list, bands })
}

/// `rect` and the ring around it, less the row beyond a doorway's open side.
fn walled(area: &Area, rect: Rect) -> Rect {
    let shift = area.opens.map_or(glam::IVec2::ZERO, |side| side.direction());
    let ring = area.rect.grown();
    rect.grown().intersection(Rect { low: ring.low - shift, high: ring.high - shift })
}

/// Where a hold begins or ends along the rows before `until`.
struct Edge {
    x: i32,
    until: i32,
    hold: Hold,
    enters: bool,
}

/// The distinct columns, each worked out once for each set of holds.
struct Columns<'a> {
    layout: &'a Layout<'a>,
    claims: &'a [Claim],
    stairwells: &'a [Stairwell],
    list: Vec<Column>,
    by_spans: FxHashMap<Column, ColumnId>,
    by_holds: FxHashMap<SmallVec<[Hold; 4]>, ColumnId>,
}

impl<'a> Columns<'a> {
    fn new(layout: &'a Layout, claims: &'a [Claim], stairwells: &'a [Stairwell]) -> Self {
        let by_spans = [(Column::default(), EMPTY)].into_iter().collect();
        Self {
            layout,
            claims,
            stairwells,
            list: vec![Column::default()],
            by_spans,
            by_holds: FxHashMap::default(),
        }
    }

    fn runs(&mut self, edges: &[Edge], z: i32) -> Result<Vec<Run>, PlanError> {
        let mut runs: Vec<Run> = Vec::with_capacity(edges.len());
        let mut holds: Vec<Hold> = Vec::new();
        for at_one_x in edges.chunk_by(|a, b| a.x == b.x) {
            let x = at_one_x[0].x;
            for edge in at_one_x {
                let place = holds.partition_point(|&hold| hold < edge.hold);
                if edge.enters {
                    holds.insert(place, edge.hold);
                } else {
                    holds.remove(place);
                }
                if holds.len() > 2 * MAX_STACK {
                    let cell_size = self.layout.cell_size;
                    return Err(PlanError::TooManyStoreys {
                        x: f64::from(x) * cell_size,
                        z: f64::from(z) * cell_size,
                    });
                }
            }
            let column = if holds.is_empty() { EMPTY } else { self.column(&holds) };
            if runs.last().map_or(EMPTY, |run| run.column) != column {
                runs.push(Run { x, column });
            }
        }
        Ok(runs)
    }

    fn column(&mut self, holds: &[Hold]) -> ColumnId {
        if let Some(&id) = self.by_holds.get(holds) {
            return id;
        }
        let spans = self.solids(holds);
        let id = *self.by_spans.entry(spans).or_insert_with_key(|spans| {
            self.list.push(spans.clone());
            self.list.len() as ColumnId - 1
        });
        self.by_holds.insert(holds.into(), id);
        id
    }

    fn solids(&self, holds: &[Hold]) -> Column {
        let areas = &self.layout.areas;
        let all =
            |kind: Hold| holds.iter().filter(move |&hold| hold % 2 == kind).map(|hold| *hold as usize / 2);
        let holders = |kind| all(kind).filter(|&index| index < areas.len());
        let wells = |kind| all(kind).filter_map(|index| self.stairwells.get(index.checked_sub(areas.len())?));
        let owners = || holders(0).map(|index| (&areas[index], &self.claims[index]));
        let mut stack = Stack::default();
        wells(0).for_each(|well| stack.fill(well.bottom, well.top, Air(well.wall_material)));
        // Floors come before air, so that a storey laid right on another takes its slab from below.
        for (area, _) in owners() {
            stack.fill(area.floor - SLAB, area.floor, Solid(area.floor_material));
        }
        for (area, _) in owners() {
            stack.fill(area.floor, area.ceiling, Air(area.wall_material));
        }
        for (area, claim) in owners() {
            stack.fill(claim.bottom, area.floor, Solid(area.floor_material));
            stack.fill(
                area.ceiling,
                claim.top,
                Solid(if area.is_doorway { BAND_MATERIAL } else { ROOF_MATERIAL }),
            );
        }
        for wall in walls(holders(1).map(|index| (index, &areas[index], &self.claims[index]))) {
            stack.fill(wall.bottom, wall.top, Solid(wall.material));
        }
        wells(1).for_each(|well| stack.fill(well.bottom, well.top, Solid(well.wall_material)));
        stack.into_column()
    }
}

/// One wall for each storey that touches a cell, upper ones first. It reaches from the lowest floor
/// to the tallest roof of that storey, in the material of the tallest area, or of the first of those.
/// Away from any room, a corridor's wall is as tall as its band, so that the corridor is one plain block.
fn walls<'a>(touching: impl Iterator<Item = (usize, &'a Area, &'a Claim)>) -> Spans {
    let mut touching: SmallVec<[_; 4]> = touching.collect();
    touching.sort_unstable_by_key(|&(index, area, _)| (std::cmp::Reverse(area.ceiling), index));
    let is_corridor = touching.iter().all(|(_, area, _)| area.is_doorway);
    let mut walls = Spans::new();
    for (_, area, claim) in touching {
        let (bottom, top) = (area.floor - SLAB, if is_corridor { claim.top } else { area.ceiling + SLAB });
        match walls.last_mut() {
            Some(wall) if area.ceiling > wall.bottom + SLAB => wall.bottom = wall.bottom.min(bottom),
            _ => walls.push(Span { bottom, top, material: area.wall_material }),
        }
    }
    walls
}

/// The heights of one cell that are decided so far, from the bottom up.
#[derive(Default)]
struct Stack(SmallVec<[(Height, Height, Content); 8]>);

#[derive(Clone, Copy)]
enum Content {
    Solid(Material),
    /// With the material of the walls that face it.
    Air(Material),
}

impl Stack {
    /// Decides whatever is still open from `bottom` to `top`.
    fn fill(&mut self, mut bottom: Height, top: Height, content: Content) {
        let mut place = 0;
        while bottom < top {
            let (next_bottom, next_top) = self.0.get(place).map_or((top, top), |next| (next.0, next.1));
            if bottom < next_bottom {
                self.0.insert(place, (bottom, next_bottom.min(top), content));
                place += 1;
            }
            bottom = bottom.max(next_top);
            place += 1;
        }
    }

    fn into_column(self) -> Column {
        let mut column = Column::default();
        for (bottom, top, content) in self.0 {
            match content {
                Solid(material) => Span { bottom, top, material }.stack_on(&mut column.solids),
                Air(material) => Span { bottom, top, material }.stack_on(&mut column.air),
            }
        }
        column
    }
}
