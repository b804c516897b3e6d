//! Which bones of a skeleton get a body, and what shape each has.

use glam::Vec3;

/// A bone gets a body if its skin vertices, with those of the small bones below it, span this share of the character
/// shape's size.
const LEAST_SHARE: f32 = 0.08;
const MAX_LIMBS: usize = 32;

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
    let mut least = LEAST_SHARE * size_of(&skin_points.concat()).max(1e-3);
    loop {
        let (mut skin_points, mut limbs) = (skin_points.clone(), Vec::new());
        for &bone in order.iter().rev() {
            let own = outermost(&skin_points[bone]);
            match bones[bone].parent {
                _ if size_of(&own) >= least => limbs.push(limb_of(bone, own, least)),
                // What hangs from a bone with no skin vertices, such as a motion root, is not one lump with it.
                Some(parent) if !skin_points[parent].is_empty() || bones[parent].parent.is_some() => {
                    skin_points[parent].extend(own)
                }
                _ => {}
            }
        }
        if limbs.len() <= MAX_LIMBS {
            limbs.reverse();
            let owners: Vec<_> = limbs.iter().map(|limb| limb.bone).collect();
            for limb in &mut limbs {
                limb.parent =
                    lineage(limb.bone).skip(1).find_map(|bone| owners.iter().position(|&it| it == bone));
            }
            return limbs;
        }
        least *= 1.2;
    }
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
    LimbPlan { bone, parent: None, gyration: size_of(&corners).powi(2) / 10.0, corners, centre }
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
