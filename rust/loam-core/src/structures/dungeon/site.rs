//! Deals a plan's claims out to square sites, each of which can be built by itself. A site holds all that its geometry depends on,
//! so one that an edit leaves equal need not be built again.

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::claims::Claims;
use super::graph::{STOREY, metres};
use super::layout::{Area, BARE, Block, Height, Layout, Material, ROOF_MATERIAL, Ramp};
use super::rect::Rect;

/// The side of a site, in metres.
const SITE_SIZE: f64 = 40.0;

/// A plan with no more rooms and doorways than this is one site.
const FEW_AREAS: usize = 128;

/// Sites grow until the areas reach into no more than this many each, and this many besides.
const MAX_SPREAD: (i64, i64) = (4, 1024);

/// How a level is drawn, where that differs from how it is built.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    pub cutaway: Option<Cutaway>,
    /// For each room and then each doorway. It may be empty.
    pub covers: Vec<Cover>,
}

/// Which of an area's surfaces are drawn by modules.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cover {
    pub floor: bool,
    pub walls: bool,
}

/// Shows one floor from above. Its heights are in millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cutaway {
    pub(super) floor: Height,
    pub(super) top: Height,
    /// The heights of what stands on that floor.
    pub(super) storey: [Height; 2],
}

impl Cutaway {
    /// The height above which nothing is drawn, in metres.
    pub fn top(self) -> f32 {
        metres(self.top)
    }

    pub(super) fn is_over(self, area: &Area) -> bool {
        area.ceiling <= self.floor
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holder {
    /// With the underside of its floor and the top of its roof.
    Area {
        area: Area,
        bottom: Height,
        top: Height,
    },
    /// A pit has a floor.
    Well {
        block: Block,
        walls: Material,
        floor: Option<Material>,
    },
    Pillar {
        block: Block,
        material: Material,
    },
}

/// A holder's hold on a cell: twice its index, plus one if it only touches the cell.
pub(super) type Hold = u32;

#[derive(Default, PartialEq)]
pub(super) struct Site {
    /// The cells that it builds, unless it is the whole plan. Its holds reach one cell farther.
    pub bounds: Option<Rect>,
    /// Areas come first, in the plan's order.
    pub holders: Vec<Holder>,
    pub holds: Vec<(Rect, Hold)>,
    pub ramps: Vec<Ramp>,
    /// Nothing is built above this.
    pub top: Option<Height>,
    pub cell_size: f64,
}

struct Dealer {
    /// In cells. With none there is one site.
    size: Option<i32>,
    sites: FxHashMap<[i32; 2], Site>,
}

pub(super) fn divide(layout: &Layout, claims: &Claims, look: &Look) -> FxHashMap<[i32; 2], Site> {
    let mut dealer = Dealer { size: site_size(layout), sites: FxHashMap::default() };
    // A lower room would only clutter the view, unless it is seen down a stairwell.
    let is_under = |area: usize| look.cutaway.is_some_and(|it| it.is_over(&layout.areas[area]));
    let wells = || claims.wells.iter().filter(|it| !is_under(it.above));
    let seen: FxHashSet<usize> = wells().map(|it| it.area).collect();
    for (index, (area, claim)) in layout.areas.iter().zip(&claims.owned).enumerate() {
        if is_under(index) && !seen.contains(&index) {
            continue;
        }
        let area = look.dress(index, area);
        let holds: SmallVec<[_; 2]> = claim.rects.iter().map(|&rect| [rect, walled(&area, rect)]).collect();
        dealer.add(Holder::Area { area, bottom: claim.bottom, top: claim.top }, &holds);
    }
    for well in wells() {
        let (area, block) = (&layout.areas[well.area], well.block);
        let floor = (well.above == well.area).then_some(area.floor_material);
        dealer.add(
            Holder::Well { block, walls: area.wall_material, floor },
            &[[block.rect, block.rect.grown()]],
        );
    }
    for &(area, block) in claims.pillars.iter().filter(|it| !is_under(it.0)) {
        dealer.add(Holder::Pillar { block, material: layout.areas[area].wall_material }, &[[block.rect; 2]]);
    }
    let top = look.cutaway.map(|it| it.top);
    for ramp in layout
        .ramps
        .iter()
        .filter(|ramp| look.cutaway.is_none_or(|it| ramp.from < it.top && ramp.to > it.storey[0]))
    {
        dealer.site(dealer.key_of((ramp.rect.low + ramp.rect.high) / 2)).ramps.push(*ramp);
    }
    dealer.sites.values_mut().for_each(|site| (site.top, site.cell_size) = (top, layout.cell_size));
    dealer.sites
}

impl Look {
    fn dress(&self, index: usize, area: &Area) -> Area {
        let cover = self.covers.get(index).copied().unwrap_or_default();
        let is_open = self
            .cutaway
            .is_some_and(|it| !area.is_doorway && !it.is_over(area) && area.floor > it.floor - STOREY);
        Area {
            floor_material: area.floor_material | if cover.floor { BARE } else { 0 },
            // A doorway's band would not suit the modules round it.
            roof: area.roof.filter(|_| !is_open).map(|it| if cover.walls { ROOF_MATERIAL } else { it }),
            ..*area
        }
    }
}

fn site_size(layout: &Layout) -> Option<i32> {
    let blocks = layout.pillars.iter().chain(&layout.pits).map(|it| it.rect);
    let rects = layout.areas.iter().map(|it| it.rect).chain(blocks);
    let excess = |size: i32| {
        rects
            .clone()
            .map(|it| (it.size() / size + 1).as_i64vec2().element_product() - MAX_SPREAD.0)
            .sum::<i64>()
    };
    let mut sizes = std::iter::successors(Some((SITE_SIZE / layout.cell_size) as i32), |it| Some(it * 2));
    (layout.areas.len() > FEW_AREAS).then(|| sizes.find(|&it| excess(it) <= MAX_SPREAD.1))?
}

/// `rect` and the ring around it, less the row beyond a doorway's open side.
fn walled(area: &Area, rect: Rect) -> Rect {
    let shift = area.opens.map_or(IVec2::ZERO, |side| side.direction());
    rect.grown().intersection(area.rect.grown().shifted(-shift))
}

impl Dealer {
    fn key_of(&self, cell: IVec2) -> IVec2 {
        self.size.map_or(IVec2::ZERO, |size| cell.div_euclid(IVec2::splat(size)))
    }

    fn site(&mut self, key: IVec2) -> &mut Site {
        self.sites.entry(key.into()).or_insert_with(|| Site {
            bounds: self.size.map(|size| Rect { low: key * size, high: (key + 1) * size }),
            holders: Vec::with_capacity(64),
            holds: Vec::with_capacity(128),
            ..Site::default()
        })
    }

    /// Each of `holds` is the cells that it owns, and those that it touches.
    fn add(&mut self, holder: Holder, holds: &[[Rect; 2]]) {
        let Some(reach) = holds.iter().map(|it| it[1]).reduce(Rect::union) else { return };
        let (first, last) = (self.key_of(reach.low - 1), self.key_of(reach.high));
        for key in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
            let site = self.site(key);
            let (window, index) = (site.bounds.map_or(reach, Rect::grown), site.holders.len() as Hold);
            for (rect, kind) in holds.iter().flat_map(|it| it.iter().zip(0..)) {
                site.holds.extend(rect.overlap(window).map(|it| (it, 2 * index + kind)));
            }
            site.holders.push(holder);
        }
    }
}
