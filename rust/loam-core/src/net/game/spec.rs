//! The game in a world file: the nodes that the server runs. Every name here is in format 3.
//!
//! A node refers to another by its index. Parents come before their children, and all below a node follows it directly.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::dynamics::Blast;
use crate::gameplay::ai::tree::{self, EntryRule, Leaf};
use crate::gameplay::ai::{BrainSettings, Style, Weapon};
use crate::gameplay::combat::{Ballistics, DamageType, Impact, Team};
use crate::gameplay::dialogue::Flags;
use crate::gameplay::inventory::{self, Inventory, LootTable};
use crate::gameplay::props::Pickup;
use crate::gameplay::routine::Stop;
use crate::gameplay::sheet::{Effect, SheetSpec};
use crate::geometry::Solid;
use crate::movement::MotionProfile;
use crate::navigation::Tuning;
use crate::net::{Argument, Placed};
use crate::sim::BodyKind;

/// The name of the child that senses who is at a door. No client has it.
pub const DOOR_SENSOR: &str = "@sensor";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GameSpec {
    /// The first is the level's root.
    pub nodes: Vec<NodeSpec>,
    /// The node that each player is a copy of. It is no part of the level.
    pub player: Option<usize>,
    /// How far away a player can use things, in metres.
    pub reach: f32,
    /// The most that a client may claim for a shot or a blow.
    pub max_damage: f64,
    pub friendly_fire: bool,
    /// The collision layers that the terrain and the still geometry are on.
    pub level_layers: u32,
    pub flags: Flags,
    /// The text of the dialogues, by path.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct NodeSpec {
    pub name: String,
    pub parent: usize,
    /// It is global. A node that is not 3D has none.
    #[serde(skip_serializing_if = "is_default")]
    pub transform: Option<Affine3A>,
    #[serde(skip_serializing_if = "is_default")]
    pub body: Option<BodySpec>,
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub instance: Option<Instance>,
    /// Its script's variables, for the game's rules to read.
    #[serde(skip_serializing_if = "is_default")]
    pub values: Map<String, Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub components: Vec<Component>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct BodySpec {
    pub kind: BodyKind,
    pub layer: u32,
    pub mask: u32,
    /// A character has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub solids: Vec<Placed<Solid>>,
}

/// What a client needs to make the node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Instance {
    pub scene: String,
    /// Whether code made it, so that a client's level may lack it.
    pub is_spawned: bool,
    pub exports: Vec<(String, Argument)>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Component {
    Character(Box<CharacterSpec>),
    Rigid(RigidSpec),
    Health(HealthSpec),
    Team(Team),
    Sheet(Box<StatsSpec>),
    Bag(Box<BagSpec>),
    Brain(Box<BrainSpec>),
    Tree {
        nodes: Vec<TreeNode>,
        blackboard: Map<String, Value>,
    },
    Routine {
        stops: Vec<Stop>,
        pace: f32,
        talk_distance: f32,
        home: Option<Vec3>,
    },
    Launcher {
        mask: u32,
        ballistics: Ballistics,
    },
    Explosive {
        blast: Blast,
        damage: f64,
        damage_type: DamageType,
        mask: u32,
        shield_mask: u32,
    },
    Hitbox {
        multiplier: f64,
        impact: Impact,
        damage_type: DamageType,
    },
    Door(DoorSpec),
    /// With a group it senses only the members of that.
    Trigger {
        group: Option<String>,
    },
    /// Each door with whether it opens, for when the plate is pressed and for when it is released.
    Plate {
        pressed: Vec<(usize, bool)>,
        released: Vec<(usize, bool)>,
    },
    Laser {
        on_seconds: f64,
        off_seconds: f64,
        phase: f64,
        damage: f64,
        damage_type: DamageType,
    },
    Pickup {
        contents: Pickup,
        auto_collect: bool,
        group: String,
    },
    Dialogue {
        file: String,
        opening_line: String,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CharacterSpec {
    /// Of an upright capsule.
    pub radius: f32,
    pub height: f32,
    pub to_feet: Vec3,
    pub floating: bool,
    pub max_step_height: f32,
    pub floor_max_angle: f32,
    pub jump_height: f32,
    pub mass: f32,
    pub push_force: f32,
    pub face_travel: bool,
    pub profile: MotionProfile,
    pub steering: Option<Tuning>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RigidSpec {
    pub mass: f32,
    pub friction: f32,
    pub bounce: f32,
    pub gravity_scale: f32,
    pub linear_damp: f32,
    pub angular_damp: f32,
    /// Bits for travel along x, y and z, and then for turning about them.
    pub locked_axes: u8,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct HealthSpec {
    pub max: f64,
    /// `None` is full.
    pub points: Option<f64>,
    pub armor: f64,
    pub resistances: Vec<(DamageType, f64)>,
    pub is_invulnerable: bool,
    pub invulnerability_seconds: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatsSpec {
    pub rules: SheetSpec,
    pub bases: Vec<f64>,
    pub effects: Vec<Effect>,
    /// The bag that its equipment is in, or the body that has that bag.
    pub equipment: Option<usize>,
    pub wearer: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Access {
    /// Its own player's, or everybody's if it is under no body.
    #[default]
    Automatic,
    Chest,
    Shop {
        currency: String,
        buy_factor: f64,
        sell_factor: f64,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct BagSpec {
    pub rules: inventory::Rules,
    #[serde(default)]
    pub contents: Inventory,
    /// It is rolled into the bag when that is first made.
    #[serde(default, skip_serializing_if = "is_default")]
    pub loot: Option<LootTable>,
    #[serde(default)]
    pub access: Access,
    #[serde(default)]
    pub allows_surgery: bool,
    /// Each item's `base_price`, and its script's variables.
    #[serde(default)]
    pub items: BTreeMap<String, Map<String, Value>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct BrainSpec {
    pub settings: BrainSettings,
    pub style: Style,
    pub weapon: Weapon,
    pub target: Option<usize>,
    pub group: String,
    pub mask: u32,
    pub controls_body: bool,
    pub follows_threat: bool,
    pub hearing: f32,
    pub alert_radius: f32,
}

/// In the order of a depth-first walk. The first is the root.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct TreeNode {
    pub parent: usize,
    pub kind: tree::Kind,
    pub weight: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub leaf: Option<Leaf>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rule: Option<EntryRule>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct DoorSpec {
    pub is_open: bool,
    pub size: Vec2,
    /// Empty for one that has no lock, or has been unlocked.
    pub key: String,
    pub consumes_key: bool,
    pub opens_on_approach: bool,
    pub opens_for_npcs: bool,
    pub opens_for_clients: bool,
}

impl Default for GameSpec {
    fn default() -> Self {
        let (nodes, player, flags, files) = Default::default();
        Self {
            nodes,
            player,
            reach: 5.0,
            max_damage: 100.0,
            friendly_fire: false,
            level_layers: 1,
            flags,
            files,
        }
    }
}

impl Default for RigidSpec {
    fn default() -> Self {
        Self {
            mass: 1.0,
            friction: 1.0,
            bounce: 0.0,
            gravity_scale: 1.0,
            linear_damp: 0.1,
            angular_damp: 0.1,
            locked_axes: 0,
        }
    }
}

impl Default for HealthSpec {
    fn default() -> Self {
        Self::of(&Default::default())
    }
}

impl Default for BrainSpec {
    fn default() -> Self {
        Self::of(&Default::default(), |_| None)
    }
}

/// The first component of a node that matches a pattern, as what follows the arrow.
macro_rules! component {
    ($spec:expr, $pattern:pat => $value:expr) => {
        $spec.components.iter().find_map(|it| if let $pattern = it { Some($value) } else { None })
    };
}
pub(super) use component;

impl NodeSpec {
    pub fn kind(&self) -> BodyKind {
        self.body.as_ref().map_or(BodyKind::None, |it| it.kind)
    }
}

impl GameSpec {
    /// From the root, whose own is empty.
    pub fn path_of(&self, index: usize) -> String {
        let above = |&it: &usize| Some(self.nodes[it].parent).filter(|&parent| parent < it);
        let mut names: Vec<_> =
            std::iter::successors(Some(index), above).map(|it| self.nodes[it].name.as_str()).collect();
        names.pop();
        names.reverse();
        names.join("/")
    }

    /// The error has the index of the node that is out of place.
    pub(super) fn check_order(&self) -> Result<(), (usize, &'static str)> {
        const MAX_DEPTH: usize = 256;
        let (mut line, mut names) = (vec![0], BTreeSet::new());
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            let depth = line.iter().position(|&it| it == node.parent);
            line.truncate(
                1 + depth.ok_or((index, "its parent must be the node before it, or one above that"))?,
            );
            line.push(index);
            if line.len() > MAX_DEPTH {
                return Err((index, "it is more than 256 nodes deep"));
            }
            if node.name.is_empty() || node.name.contains('/') || !names.insert((node.parent, &node.name)) {
                return Err((index, "it needs a name with no slash, and which no sibling has"));
            }
        }
        Ok(())
    }
}
