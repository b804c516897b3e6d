//! Works out what is solid above each cell: a floor and a roof where an area owns it, and a wall
//! where one owns any of its eight neighbours. Each height of a cell is decided once, by the first
//! rule that reaches it, so solids never overlap and air never meets the outside by accident.
//!
//! The grid is never stored cell by cell. Equal rows form a band, and equal cells in it a run.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::Content::{Air, Solid};

use super::error::PlanError;
use super::layout::{Area, Height, Material, SLAB};
use super::rect::Rect;
use super::site::{Hold, Holder, Site};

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
    pub fn is_wall(&self) -> bool {
        self.air.is_empty()
    }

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

pub(super) fn rasterize(site: &Site) -> Result<Raster, PlanError> {
    let mut waiting = site.holds.clone();
    waiting.sort_unstable_by_key(|(rect, _)| std::cmp::Reverse(rect.low.y));
    let mut rows: Vec<i32> = waiting.iter().flat_map(|(rect, _)| [rect.low.y, rect.high.y]).collect();
    rows.sort_unstable();
    rows.dedup();

    let mut columns = Columns::new(site);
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

/// Where a hold begins or ends along the rows before `until`.
struct Edge {
    x: i32,
    until: i32,
    hold: Hold,
    enters: bool,
}

/// The distinct columns, each worked out once for each set of holds.
struct Columns<'a> {
    site: &'a Site,
    /// Those of the cell that is being looked at, in order.
    holds: Vec<Hold>,
    list: Vec<Column>,
    by_spans: FxHashMap<Column, ColumnId>,
    by_holds: FxHashMap<SmallVec<[Hold; 8]>, ColumnId>,
}

impl<'a> Columns<'a> {
    fn new(site: &'a Site) -> Self {
        let (mut list, count) = (vec![Column::default()], site.holders.len());
        let mut by_spans = FxHashMap::with_capacity_and_hasher(count, Default::default());
        list.reserve(count);
        by_spans.insert(Column::default(), EMPTY);
        let by_holds = FxHashMap::with_capacity_and_hasher(4 * count, Default::default());
        Self { site, holds: Vec::new(), list, by_spans, by_holds }
    }

    fn runs(&mut self, edges: &[Edge], z: i32) -> Result<Vec<Run>, PlanError> {
        let mut runs: Vec<Run> = Vec::with_capacity(edges.len());
        let mut holds = std::mem::take(&mut self.holds);
        for at_one_x in edges.chunk_by(|a, b| a.x == b.x) {
            let x = at_one_x[0].x;
            for edge in at_one_x {
                let place = holds.iter().take_while(|&&hold| hold < edge.hold).count();
                if edge.enters {
                    holds.insert(place, edge.hold);
                } else {
                    holds.remove(place);
                }
                if holds.len() > 2 * MAX_STACK {
                    let cell_size = self.site.cell_size;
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
        self.holds = holds;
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
        let holders = |kind: Hold| {
            holds
                .iter()
                .filter(move |&hold| hold % 2 == kind)
                .map(|hold| &self.site.holders[*hold as usize / 2])
        };
        let areas = |kind| {
            holders(kind).filter_map(|it| match it {
                Holder::Area { area, bottom, top } => Some((area, *bottom, *top)),
                _ => None,
            })
        };
        let mut stack = Stack::default();
        for holder in holders(0) {
            match *holder {
                Holder::Well { block, walls, .. } => stack.fill(block.bottom, block.top, Air(walls)),
                Holder::Pillar { block, material } => stack.fill(block.bottom, block.top, Solid(material)),
                Holder::Area { .. } => {}
            }
        }
        // Floors come before air, so that a storey laid right on another takes its slab from below.
        for (area, ..) in areas(0) {
            stack.fill(area.floor - SLAB, area.floor, Solid(area.floor_material));
        }
        for (area, ..) in areas(0) {
            stack.fill(area.floor, area.ceiling, Air(area.wall_material));
        }
        for (area, bottom, top) in areas(0) {
            stack.fill(bottom, area.floor, Solid(area.floor_material));
            stack.fill(area.ceiling, top, area.roof.map_or(Air(area.wall_material), Solid));
        }
        for wall in walls(areas(1).map(|(area, _, top)| (area, top))) {
            stack.fill(wall.bottom, wall.top, Solid(wall.material));
        }
        for kind in [0, 1] {
            for holder in holders(kind) {
                let &Holder::Well { block, walls, floor } = holder else { continue };
                let bottom = block.bottom - floor.map_or(0, |_| SLAB);
                stack.fill(bottom, block.top, Solid(floor.filter(|_| kind == 0).unwrap_or(walls)));
            }
        }
        stack.into_column(self.site.top.unwrap_or(Height::MAX))
    }
}

/// One wall for each storey that touches a cell, upper ones first. It reaches from the lowest floor
/// to the tallest roof of that storey, in the material of the tallest area, or of the first of those.
/// Away from any room, a corridor's wall is as tall as its band, so that the corridor is one plain block.
fn walls<'a>(touching: impl Iterator<Item = (&'a Area, Height)>) -> Spans {
    let mut touching: SmallVec<[_; 4]> = touching.collect();
    touching.sort_by_key(|(area, _)| std::cmp::Reverse(area.ceiling));
    let is_corridor = touching.iter().all(|(area, _)| area.is_doorway);
    let mut walls = Spans::new();
    for (area, top) in touching {
        let (bottom, top) = (area.floor - SLAB, if is_corridor { top } else { area.ceiling + SLAB });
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

    fn into_column(self, limit: Height) -> Column {
        let mut column = Column::default();
        for (bottom, top, content) in self.0.into_iter().take_while(|it| it.0 < limit) {
            let top = top.min(limit);
            match content {
                Solid(material) => Span { bottom, top, material }.stack_on(&mut column.solids),
                Air(material) => Span { bottom, top, material }.stack_on(&mut column.air),
            }
        }
        column
    }
}
