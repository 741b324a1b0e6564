//! How each kind of scene simplifies the picture, in clauses that can follow "Under this condition,".

use std::path::Path;

use crate::analysis::report::words::{counted, listed, percent, quoted};
use crate::vision::ranking::Context;
use crate::vision::{
    Depth, Edges, GroundSource, Guided, Norm, ObjectSource, Priority, Saliency, SaliencyModel,
    Scene, Smart, Sources,
};

pub(super) fn clauses(scene: &Scene) -> Vec<String> {
    match scene {
        Scene::Street => {
            vec![
                "the surroundings were seen directly, at their true size and with no added delay"
                    .into(),
            ]
        }
        Scene::Black => vec!["the window was black".into()],
        Scene::Camera => vec!["the camera's picture was not simplified".into()],
        Scene::Depth(Depth { near_m, far_m }) => {
            vec![format!(
                "brightness coded distance, from white at {near_m} m to black at {far_m} m"
            )]
        }
        Scene::Edges(settings) => edges(settings),
        Scene::Smart(settings) => smart(settings),
        Scene::Guided(settings) => guided(settings),
        Scene::Priority(settings) => priority(settings),
        Scene::Saliency(settings) => saliency(settings),
        #[allow(unreachable_patterns, reason = "adding a scene takes only its file and one line")]
        _ => vec!["the picture was simplified as the condition's file describes".into()],
    }
}

/// A researcher's file by its name, without the folders on the way to it.
pub(super) fn file(path: &str) -> String {
    quoted(&Path::new(path).file_name().unwrap_or_default().to_string_lossy())
}

fn edges(edges: &Edges) -> Vec<String> {
    let mut details = Vec::new();
    if let Some((low, high)) = edges.low_threshold.zip(edges.high_threshold) {
        details.push(format!("thresholds of {low} and {high}"));
    }
    if edges.norm == Norm::L2 {
        details.push("the Euclidean norm of the gradient".into());
    }
    if let Some(blur_deg) = edges.blur_deg.filter(|&deg| deg > 0.0) {
        details.push(format!("a prior Gaussian blur with an SD of {blur_deg} degrees"));
    }
    let with =
        if details.is_empty() { String::new() } else { format!(", with {}", listed(details)) };
    let mut clauses =
        vec![format!("the picture was reduced to its edges by Canny's detector{with}")];
    clauses.extend(edges.line_width_deg.map(|deg| format!("edges were drawn {deg} degrees wide")));
    clauses
}

fn smart(smart: &Smart) -> Vec<String> {
    let among = if smart.ranks_in_crop { "crop" } else { "camera's picture" };
    let boxes = match smart.k {
        0 => "no obstacle was drawn".into(),
        1 => format!("the nearest obstacle in the {among} was drawn as a white box"),
        k => format!("the {k} nearest obstacles in the {among} were drawn as white boxes"),
    };
    let mut clauses = vec![boxes];
    clauses.push(format!("a box was at least {} degrees wide", smart.min_width_deg));
    if smart.ball_deg > 0.0 && smart.sources.ground != GroundSource::None {
        let avoided = if smart.ball_avoids_unshown {
            "walls and all obstacles"
        } else {
            "the obstacles shown"
        };
        clauses.push(format!(
            "a ball {} degrees wide marked the middle of the walkable ground, and avoided {avoided}",
            smart.ball_deg
        ));
    }
    clauses.push(least_score(smart.min_score));
    clauses
}

fn guided(guided: &Guided) -> Vec<String> {
    let weights = &guided.weights;
    let mut clauses = vec![
        format!(
            "grey blocks stood for at most {}, at {} of full brightness",
            counted(guided.k as usize, "obstacle"),
            percent(guided.obstacle_level)
        ),
        format!(
            "obstacles were chosen by a weighted mean of their nearness ({}), time to contact ({}), \
             the risk of their class ({}) and their closeness to the walker's course ({})",
            weights.distance, weights.time_to_contact, weights.class_risk, weights.course
        ),
        format!(
            "an obstacle appeared at a priority of {}, with a hysteresis of {}",
            guided.show_from, guided.hysteresis
        ),
    ];
    if guided.ball_deg > 0.0 {
        clauses.push(format!(
            "a white ball {} degrees wide marked a planned way {}, which kept {} m from obstacles \
             where it could",
            guided.ball_deg,
            if guided.uses_goal { "to the goal" } else { "straight on" },
            guided.berth_m
        ));
    }
    if guided.has_signs() {
        clauses.push(
            "white signs said when to wait, look along a road and go, and warned of drops, stairs \
             and overhangs"
                .into(),
        );
    }
    clauses.push(least_score(guided.min_score));
    clauses
}

fn least_score(score: f32) -> String {
    format!("detections with a confidence under {score} were ignored")
}

fn priority(priority: &Priority) -> Vec<String> {
    let ranker = priority.ranker.as_deref().map_or("phosnav's ranking network".into(), |path| {
        format!("the ranking network {}", file(path))
    });
    let mut clauses = vec![
        format!(
            "{ranker} chose at most {} to show, with a brightness by rank of {}",
            counted(priority.weights.len(), "object"),
            listed(priority.weights.iter().map(|&weight| percent(weight)))
        ),
        context(&priority.context),
    ];
    match &priority.edges {
        Some(settings) => {
            clauses.extend(edges(settings));
            clauses.push("only the edges on the chosen objects were kept".into());
        }
        None => clauses.push("the chosen objects were shown as filled silhouettes".into()),
    }
    clauses
}

fn context(Context { environment, scene, mode, target }: &Context) -> String {
    let words = |keyword: serde_json::Value| keyword.as_str().unwrap_or_default().replace('_', " ");
    let target = target.as_ref().map_or(String::new(), |it| format!(" for {}", quoted(it)));
    format!(
        "the ranking took the activity to be {}{target}, and the setting to be {} ({})",
        words(serde_json::json!(mode)),
        words(serde_json::json!(scene)),
        words(serde_json::json!(environment))
    )
}

fn saliency(saliency: &Saliency) -> Vec<String> {
    let model = match &saliency.model {
        SaliencyModel::Shipped => "phosnav's saliency network".into(),
        SaliencyModel::FrequencyTuned => {
            "the frequency-tuned method of Achanta et al. (2009)".into()
        }
        SaliencyModel::Centre => "a fixed Gaussian around the middle".into(),
        SaliencyModel::Network(path) => format!("the network {}", file(path)),
    };
    let role = if saliency.keeps_texture { "was weighted by" } else { "coded" };
    vec![format!(
        "brightness {role} saliency as predicted by {model}, from black at {} to full brightness \
         at {}",
        saliency.floor, saliency.ceiling
    )]
}

/// What found the obstacles and the walkable ground in a street.
pub(super) fn sources(sources: &Sources) -> Vec<String> {
    const TRUTH: &str = "the renderer's own labels";
    const DEPTH: &str = "the geometry of the depth image";
    let street =
        sources.street_model.as_deref().map_or("phosnav's street network".into(), |path| {
            format!("the street network {}", file(path))
        });
    let mut errors = Vec::new();
    let objects = match &sources.objects {
        ObjectSource::Street => street.clone(),
        ObjectSource::Depth => DEPTH.into(),
        ObjectSource::Photograph => "annotations or DETR".into(),
        ObjectSource::Yolo(yolo) => format!("the YOLO detector {}", file(&yolo.model)),
        ObjectSource::Truth(rates) => {
            let all = [
                (rates.miss_rate, format!("{} of objects missed", percent(rates.miss_rate))),
                (
                    rates.false_alarms_per_frame,
                    format!("{} false alarms per frame", rates.false_alarms_per_frame),
                ),
                (rates.jitter, format!("a jitter of {} of a box's size", percent(rates.jitter))),
                (rates.lasting_s, format!("misses and false alarms lasting {} s", rates.lasting_s)),
            ];
            errors.extend(all.into_iter().filter(|(rate, _)| *rate > 0.0).map(|(_, words)| words));
            TRUTH.into()
        }
    };
    let ground = match &sources.ground {
        GroundSource::Street => street,
        GroundSource::Depth => DEPTH.into(),
        GroundSource::Segmentation(own) => format!("the segmentation network {}", file(&own.model)),
        GroundSource::Truth => TRUTH.into(),
        GroundSource::None => "no source".into(),
    };
    let mut clauses = vec![match objects == ground {
        true => format!("objects and walkable ground came from {objects}"),
        false => format!("objects came from {objects}, and walkable ground from {ground}"),
    }];
    if !errors.is_empty() {
        clauses.push(format!("the labels were degraded, with {}", listed(errors)));
    }
    clauses
}
