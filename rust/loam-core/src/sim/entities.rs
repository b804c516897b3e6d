//! The one list of components. To add one that is saved, implement [`State`] for it and add a line here.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use smallvec::SmallVec;

use crate::base::{EntityId, References, State, Store};
use crate::dynamics::{RagdollComponent, RopeComponent};
use crate::gameplay::ai::BrainComponent;
use crate::gameplay::ai::tree::TreeComponent;
use crate::gameplay::character::CharacterBody;
use crate::gameplay::combat::{Explosive, Health, Hitbox, Projectiles, Team};
use crate::gameplay::crowd::CrowdBody;
use crate::gameplay::dialogue::ink::SavedStory;
use crate::gameplay::ecs::EntitySet;
use crate::gameplay::inventory::Bag;
use crate::gameplay::props::{Door, Pickup, Trigger};
use crate::gameplay::routine::RoutineComponent;
use crate::gameplay::sheet::SheetComponent;
use crate::sky::Weather;
use crate::structures::dungeon::SavedDungeon;
use crate::terrain::Edits;

/// Takes each component: its store, its type, and its name in saves, which never changes.
macro_rules! components {
    ($($store:ident: $component:ty => $name:ident,)*) => {
        #[derive(Default)]
        pub struct Entities {
            $(pub $store: Store<$component>,)*
            /// Each of these kinds may be an entity of its own, attached to a body.
            pub health_links: Attachments,
            pub brain_links: Attachments,
            pub team_links: Attachments,
            pub sheet_links: Attachments,
            pub bag_links: Attachments,
            /// The bag that each sheet's equipment is in, or the body that has that bag.
            pub equipment_links: Attachments,
            /// The ragdoll of each limb.
            pub limbs: FxHashMap<EntityId, EntityId>,
        }

        /// The state of one component, or of one thing that the host keeps. Every name here is in players' files.
        #[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Part {
            $($name(<$component as State>::Saved),)*
            /// A tree's running state, with the host's blackboard.
            Tree(Value),
            /// `line` is that of a JSON dialogue.
            Dialogue {
                line: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                story: Option<Box<SavedStory>>,
            },
            /// `edits` are those made in play.
            Terrain {
                seed: i64,
                generator_version: i64,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                edits: Option<Box<Edits>>,
            },
            Scatter { removed: Vec<i64> },
            Weather(Weather),
            Dungeon(SavedDungeon),
            /// Those of one of the addon's scripts, such as a door.
            Properties(Vec<(String, Value)>),
            /// The node had been freed.
            Gone,
        }

        impl Part {
            /// Says what is wrong with one that was read from a file.
            pub fn check(&self) -> Result<(), String> {
                match self {
                    $(Self::$name(saved) => <$component>::check(saved),)*
                    Self::Dungeon(saved) => saved.check(),
                    _ => Ok(()),
                }
            }
        }

        impl Entities {
            /// The state of each of an entity's components.
            pub fn save(&self, entity: EntityId, references: &mut dyn References) -> Vec<Part> {
                [$(self.$store.get(entity).map(|it| Part::$name(it.save(references)))),*].into_iter().flatten().collect()
            }

            /// The state of the entity's component of the same kind as `like`.
            pub(super) fn save_like(&self, entity: EntityId, like: &Part, references: &mut dyn References) -> Option<Part> {
                match like {
                    $(Part::$name(_) => Some(Part::$name(self.$store.get(entity)?.save(references))),)*
                    _ => None,
                }
            }

            /// `None` if the entity has no such component.
            pub(super) fn restore(&mut self, entity: EntityId, part: &Part, references: &mut dyn References) -> Option<()> {
                match part {
                    $(Part::$name(saved) => self.$store.get_mut(entity).map(|it| it.restore(saved, references)),)*
                    _ => None,
                }
            }

            /// The state and the working state of every component.
            pub(super) fn save_all(&self, references: &mut dyn References) -> postcard::Result<Vec<(EntityId, Part, Vec<u8>)>> {
                let mut all = Vec::new();
                $(for (entity, it) in self.$store.iter() {
                    all.push((entity, Part::$name(it.save(references)), postcard::to_stdvec(&it.working())?));
                })*
                Ok(all)
            }

            /// Gives the component that a part is of its working state.
            pub(super) fn resume(&mut self, entity: EntityId, part: &Part, working: &[u8]) -> postcard::Result<()> {
                match part {
                    $(Part::$name(_) => self.$store.get_or_default(entity).resume(postcard::from_bytes(working)?),)*
                    _ => {}
                }
                Ok(())
            }

            pub(super) fn remove(&mut self, entity: EntityId) {
                $(self.$store.remove(entity);)*
                self.health_links.attach(entity, None);
                self.brain_links.attach(entity, None);
                self.team_links.attach(entity, None);
                self.sheet_links.attach(entity, None);
                self.bag_links.attach(entity, None);
                self.equipment_links.attach(entity, None);
                self.limbs.remove(&entity);
            }
        }
    };
}

components! {
    characters: CharacterBody => Steering,
    crowds: CrowdBody => Crowd,
    healths: Health => Health,
    teams: Team => Team,
    sheets: SheetComponent => Stats,
    brains: BrainComponent => Brain,
    trees: TreeComponent => TreeNodes,
    routines: RoutineComponent => Routine,
    ropes: RopeComponent => Rope,
    ragdolls: RagdollComponent => Ragdoll,
    hitboxes: Hitbox => Hitbox,
    projectiles: Projectiles => Shots,
    explosives: Explosive => Blast,
    bags: Bag => Inventory,
    doors: Door => Door,
    triggers: Trigger => Trigger,
    pickups: Pickup => Pickup,
    sets: EntitySet => Entities,
}

/// Which body each component of one kind belongs to. A body's first is the one that counts.
#[derive(Default)]
pub struct Attachments {
    bodies: FxHashMap<EntityId, EntityId>,
    by_body: FxHashMap<EntityId, SmallVec<[EntityId; 1]>>,
}

impl Attachments {
    /// With `None` it belongs to no body.
    pub fn attach(&mut self, entity: EntityId, body: Option<EntityId>) {
        if let Some(old) = self.bodies.remove(&entity) {
            let siblings = self.by_body.entry(old).or_default();
            siblings.retain(|it| *it != entity);
            if siblings.is_empty() {
                self.by_body.remove(&old);
            }
        }
        if let Some(body) = body {
            self.bodies.insert(entity, body);
            self.by_body.entry(body).or_default().push(entity);
        }
    }

    pub fn body_of(&self, entity: EntityId) -> Option<EntityId> {
        self.bodies.get(&entity).copied()
    }

    pub fn all_of(&self, body: EntityId) -> &[EntityId] {
        self.by_body.get(&body).map_or(&[], |all| all)
    }

    pub fn first_of(&self, body: EntityId) -> Option<EntityId> {
        self.by_body.get(&body)?.first().copied()
    }
}

impl Entities {
    /// Whether a body's health has run out. The dead do not move, attack, draw attacks or get healed.
    pub fn is_dead(&self, body: EntityId) -> bool {
        self.health_links
            .first_of(body)
            .and_then(|health| self.healths.get(health))
            .is_some_and(Health::is_dead)
    }
}
