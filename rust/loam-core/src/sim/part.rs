//! Questions about saved state.

use super::Part;

impl Part {
    /// In a save's JSON.
    pub fn to_record(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a part is plain data")
    }

    /// `None` unless it is sound.
    pub fn from_record(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().filter(|part: &Self| part.check().is_ok())
    }

    pub fn is_dead(&self) -> bool {
        matches!(self, Self::Health(health) if health.points == 0.0)
    }

    /// Whether it holds nothing that a player could miss.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Steering(None)
            | Self::Gone
            | Self::Dialogue { line: None, story: None }
            | Self::Hitbox(_) => true,
            Self::Blast(explosive) => explosive.fuse.is_none(),
            Self::Shots(shots) => shots.is_empty(),
            Self::Entities(set) => set.is_empty(),
            Self::Stats(sheet) => *sheet == Default::default(),
            Self::Dungeon(dungeon) => dungeon.plan.is_none() && dungeon.explored.is_empty(),
            Self::Weather(weather) => *weather == Default::default(),
            _ => false,
        }
    }

    /// Whether the two are of the same kind of node.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            // A later version of a prop may list more, at the end.
            (Self::Properties(own), Self::Properties(others)) => {
                own.iter().zip(others).all(|(own, other)| own.0 == other.0)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether the two differ in more than what drifts on every tick, such as a rope's points or a brain's timers. Each machine of
    /// a shared game has that for itself, or has no need of it.
    pub fn differs_visibly(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Brain(a), Self::Brain(b)) => {
                (a.brain.state(), &a.target, &a.sees) != (b.brain.state(), &b.target, &b.sees)
            }
            (Self::Rope(a), Self::Rope(b)) => {
                (a.reel, &a.end) != (b.reel, &b.end) || (a.reel.is_none() && a.length != b.length)
            }
            (Self::Ragdoll(a), Self::Ragdoll(b)) => a.poise.goal != b.poise.goal,
            (Self::Weather(a), Self::Weather(b)) => a.kind != b.kind,
            _ => self != other,
        }
    }

    /// The names of the other entities that it refers to, apart from those in steering orders and behaviour trees.
    pub fn references(&self) -> Vec<&String> {
        match self {
            Self::Brain(brain) => {
                brain.sees.iter().chain(&brain.target).chain(brain.threat.names()).collect()
            }
            Self::Blast(explosive) => explosive.attacker.iter().collect(),
            Self::Stats(sheet) => sheet.casters().collect(),
            Self::Routine(routine) => routine.talks_to.iter().collect(),
            Self::Shots(shots) => shots
                .iter()
                .flat_map(|shot| shot.shooter.iter().chain(shot.course.iter().flat_map(|it| &it.target)))
                .collect(),
            Self::Hitbox(hitbox) => hitbox.struck.iter().collect(),
            Self::Entities(set) => set.node_names().collect(),
            Self::Rope(rope) => rope.end.iter().map(|end| &end.node).collect(),
            _ => Vec::new(),
        }
    }
}
