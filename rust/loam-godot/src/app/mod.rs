//! Start-up, shutdown, and the driver that steps the simulation.

pub mod driver;
pub mod short_names;

mod debugger;
mod editor;
mod events;
mod export;
mod monitors;
mod simulation;
mod stages;

use crate::nodes::ai::{LoamBehaviorTree, LoamBrain3D};
use crate::nodes::combat::team::LoamTeam;
use crate::nodes::combat::{LoamBlast3D, LoamHealth, LoamHitbox3D, LoamProjectiles3D, damage};
use crate::nodes::crowd::LoamCrowd3D;
use crate::nodes::dialogue::LoamDialogue;
use crate::nodes::dynamics::{LoamRagdoll3D, LoamRope3D, publish_water};
use crate::nodes::ecs::LoamEntities;
use crate::nodes::inventory::LoamInventory;
use crate::nodes::movement::LoamCharacter3D;
use crate::nodes::routine::LoamRoutine;
use crate::nodes::sheet::LoamStatSheet;
use crate::nodes::sky::LoamSky3D;
use crate::nodes::structures::LoamDungeon3D;
use crate::nodes::terrain::{LoamScatter3D, LoamTerrain3D};
use crate::persistence;
use crate::support::hooks::Hooks;
use crate::support::state::StatefulClass;

pub fn hooks() -> Hooks {
    Hooks {
        handle_event: events::handle,
        shared_node: crate::net::shared_node,
        stateful_classes: vec![
            StatefulClass::new::<LoamBehaviorTree>(),
            StatefulClass::new::<LoamBlast3D>(),
            StatefulClass::new::<LoamBrain3D>(),
            StatefulClass::new::<LoamCharacter3D>(),
            StatefulClass::new::<LoamCrowd3D>(),
            StatefulClass::new::<LoamDialogue>(),
            StatefulClass::new::<LoamDungeon3D>(),
            StatefulClass::new::<LoamEntities>(),
            StatefulClass::new::<LoamHealth>(),
            StatefulClass::new::<LoamHitbox3D>(),
            StatefulClass::new::<LoamInventory>(),
            StatefulClass::new::<LoamProjectiles3D>(),
            StatefulClass::new::<LoamRagdoll3D>(),
            StatefulClass::new::<LoamRope3D>(),
            StatefulClass::new::<LoamRoutine>(),
            StatefulClass::new::<LoamScatter3D>(),
            StatefulClass::new::<LoamSky3D>(),
            StatefulClass::new::<LoamStatSheet>(),
            StatefulClass::new::<LoamTeam>(),
            StatefulClass::new::<LoamTerrain3D>(),
        ],
        claim_state: persistence::claim,
        discard_state: persistence::discard,
        is_setting_up: persistence::is_setting_up,
        address_of: persistence::address_of,
        node_at: persistence::node_at,
        is_level: persistence::is_level,
        current_damage: damage::current,
        publish_water,
    }
}
