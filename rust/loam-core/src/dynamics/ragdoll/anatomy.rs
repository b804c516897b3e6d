//! Which bones of a skeleton get a body, and what shape each has.

use super::hinge::{Hinge, find_hinges};
use glam::Vec3;

/// A bone gets a body if its skin vertices, with those of the small bones below it, span this share of the character
/// shape's size.
const LEAST_SHARE: f32 = 0.08;
const MAX_LIMBS: usize = 32;

/// A bone with one of these in its name only adds detail to the limb above it.
const DETAILS: [&str; 6] = ["finger", "thumb", "index", "pinky", "twist", "fake"];

/// At rest. All bones are in one space, in metres.
#[derive(Clone, Debug, Default)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    pub head: Vec3,
    /// The vertices that move with it.
    pub skin_points: Vec<Vec3>,
}

#[derive(Clone, Debug)]
pub struct LimbPlan {
    pub bone: usize,
    /// The limb that it is jointed to, which comes before it.
    pub parent: Option<usize>,
    /// Its shape is the hull of these.
    pub corners: Vec<Vec3>,
    pub centre: Vec3,
    /// Its inertia over its mass, which is the same about every axis so that no limb spins too easily.
    pub gyration: f32,
    /// For a knee or an elbow.
    pub hinge: Option<Hinge>,
}

impl LimbPlan {
    /// The radius of a ball about its centre that holds it.
    pub fn reach(&self) -> f32 {
        self.corners.iter().map(|corner| corner.distance(self.centre)).fold(0.0, f32::max)
    }
}

/// A skeleton with no skin vertices at all is given some, round the lines between its bones.
pub fn plan_limbs(bones: &[Bone]) -> Vec<LimbPlan> {
    let lineage = |bone: usize| std::iter::successors(Some(bone), |&bone| bones[bone].parent);
    let mut order: Vec<_> = (0..bones.len()).collect();
    order.sort_by_cached_key(|&bone| lineage(bone).count());
    let is_bare = bones.iter().all(|bone| bone.skin_points.is_empty());
    let skin_points: Vec<_> = (0..bones.len())
        .map(|bone| if is_bare { guess_vertices(bones, bone) } else { outermost(&bones[bone].skin_points) })
        .collect();
    let size = size_of(&skin_points.concat()).max(1e-3);
    // Control bones and IK targets move no vertices, and have no part in a ragdoll.
    let deforming_above = |bone: usize| lineage(bone).skip(1).find(|&it| !skin_points[it].is_empty());
    let is_detail = |bone: usize| DETAILS.iter().any(|word| bones[bone].name.to_lowercase().contains(word));
    let mut least = LEAST_SHARE * size;
    loop {
        let (mut gathered, mut limbs) = (skin_points.clone(), Vec::new());
        for &bone in order.iter().rev().filter(|&&bone| !skin_points[bone].is_empty()) {
            let own = outermost(&gathered[bone]);
            match deforming_above(bone) {
                Some(above) if size_of(&own) < least || is_detail(bone) => gathered[above].extend(own),
                // However small, or it would be left behind in the air.
                None if size_of(&own) < least && (is_bare || least > size) => {}
                _ => limbs.push(limb_of(bone, own, least)),
            }
        }
        if limbs.len() <= MAX_LIMBS || least > 2.0 * size {
            limbs.reverse();
            let owners: Vec<_> = limbs.iter().map(|limb| limb.bone).collect();
            for limb in &mut limbs {
                limb.parent =
                    lineage(limb.bone).skip(1).find_map(|bone| owners.iter().position(|&it| it == bone));
            }
            let mut limbs = join_strays(limbs, bones);
            find_hinges(&mut limbs, bones);
            return limbs;
        }
        least *= 1.2;
    }
}

/// A rig may hang a foot or a hand from a control bone, outside its leg or arm. Each such tree of limbs is joined to the limb that
/// is nearest to it at rest, starting from the largest tree.
fn join_strays(mut limbs: Vec<LimbPlan>, bones: &[Bone]) -> Vec<LimbPlan> {
    let root_of =
        |limb: usize| std::iter::successors(Some(limb), |&it| limbs[it].parent).last().unwrap_or(limb);
    let roots: Vec<_> = (0..limbs.len()).map(root_of).collect();
    let tree = |root: usize| (0..roots.len()).filter(|&it| roots[it] == root).collect::<Vec<_>>();
    let mut order = roots.iter().rev().map(|&root| tree(root)).max_by_key(Vec::len).unwrap_or_default();
    loop {
        let strays = (0..limbs.len()).filter(|it| roots[*it] == *it && !order.contains(it));
        let gap = |&(stray, limb): &(usize, usize)| {
            limbs[limb]
                .corners
                .iter()
                .map(|corner| corner.distance(bones[limbs[stray].bone].head))
                .fold(f32::MAX, f32::min)
        };
        let pairs = strays.flat_map(|stray| order.iter().map(move |&limb| (stray, limb)));
        let Some((stray, nearest)) = pairs.min_by(|a, b| gap(a).total_cmp(&gap(b))) else { break };
        limbs[stray].parent = Some(nearest);
        order.extend(tree(stray));
    }
    let renumbered = |&limb: &usize| LimbPlan {
        parent: order.iter().position(|&it| Some(it) == limbs[limb].parent),
        ..limbs[limb].clone()
    };
    order.iter().map(renumbered).collect()
}

fn directions() -> impl Iterator<Item = Vec3> {
    (0..27).filter(|&index| index != 13).map(|index| {
        (Vec3::new((index % 3) as f32, (index / 3 % 3) as f32, (index / 9) as f32) - 1.0).normalize()
    })
}

fn outermost(points: &[Vec3]) -> Vec<Vec3> {
    let mut kept = Vec::new();
    for point in directions().filter_map(|way| points.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))))
    {
        if !kept.contains(point) {
            kept.push(*point);
        }
    }
    kept
}

/// Its greatest width.
fn size_of(points: &[Vec3]) -> f32 {
    let points = outermost(points);
    points.iter().flat_map(|a| points.iter().map(|b| a.distance(*b))).fold(0.0, f32::max)
}

fn limb_of(bone: usize, mut corners: Vec<Vec3>, least: f32) -> LimbPlan {
    let centre = corners.iter().sum::<Vec3>() / corners.len() as f32;
    // A wing or a cape may be flat, and a hull must not be.
    corners.extend(
        Vec3::AXES.into_iter().flat_map(|axis| [1.0, -1.0].map(|side| centre + axis * side * least / 8.0)),
    );
    LimbPlan { bone, parent: None, gyration: size_of(&corners).powi(2) / 10.0, corners, centre, hinge: None }
}

fn guess_vertices(bones: &[Bone], index: usize) -> Vec<Vec3> {
    let Bone { name, parent, head, .. } = &bones[index];
    let heads: Vec<_> = bones.iter().map(|bone| bone.head).collect();
    let (size, floor) = (size_of(&heads), heads.iter().map(|head| head.y).fold(f32::MAX, f32::min));
    let mut tips: Vec<_> =
        bones.iter().filter(|bone| bone.parent == Some(index)).map(|bone| bone.head).collect();
    let name = name.to_lowercase();
    if parent.is_none() && name.contains("root") && head.y <= floor + 0.02 * size {
        return Vec::new();
    }
    if tips.is_empty() && !["end", "tip", "leaf", "nub"].iter().any(|marker| name.ends_with(marker)) {
        let tip = parent.map(|parent| head + (head - bones[parent].head) * 0.8);
        // A foot does not go on down the way that its shin does.
        tips.extend(tip.map(|tip| tip.with_y(tip.y.max(floor.min(0.0)))));
    }
    let capsule = |tip: Vec3| {
        let radius = (0.2 * head.distance(tip)).min(0.06 * size);
        let ends = [*head, tip.move_towards(*head, radius)];
        ends.into_iter().flat_map(move |end| directions().map(move |way| end + way * radius))
    };
    tips.into_iter().flat_map(capsule).collect()
}
