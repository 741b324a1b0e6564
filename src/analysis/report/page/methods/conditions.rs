//! The conditions in prose. What several of them share is said once.

use itertools::Itertools;

use super::{design, implants, scenes, sensors};
use crate::analysis::Walk;
use crate::analysis::report::words::{capitalised, listed, quoted};
use crate::lab::study::{Materials, Records};
use crate::pipeline::live::Pace;
use crate::pipeline::{Condition, Gaze};

/// A condition, and what it was used for.
struct Used {
    condition: Condition,
    /// Whether it was seen through the head's camera, in a street.
    is_walked: bool,
    /// Whether its walks were in a real place.
    is_real: bool,
    /// What a real camera gave it, if that is on record.
    pace: Option<Pace>,
    /// Whether its camera took the symbols of the acuity task.
    shows_chart: bool,
    shows_photographs: bool,
    has_headset: bool,
}

/// One paragraph on what the conditions show, and one on their cameras and implants. `order` has
/// the names of the conditions that were walked.
pub(super) fn paragraphs(
    walks: &[Walk],
    order: &[String],
    records: Option<&Records>,
) -> Vec<String> {
    let materials = records.map(|records| &records.materials);
    let used = used(walks, order, materials);
    let paragraph = |clauses: fn(&Used) -> Vec<String>| shared(&used, materials, clauses);
    vec![paragraph(Used::scene), paragraph(Used::camera), paragraph(Used::implant)]
}

/// The conditions as the manifests have them, and then the study's others.
fn used(walks: &[Walk], order: &[String], materials: Option<&Materials>) -> Vec<Used> {
    let recognition = materials.and_then(|own| own.study.recognition.as_ref());
    let files = recognition.iter().flat_map(|design| &design.conditions);
    let with_photographs =
        files.filter_map(|file| Some(&materials?.conditions.get(file)?.name)).collect_vec();
    let mut used = Vec::new();
    for walk in order.iter().filter_map(|name| walks.iter().find(|it| it.trial.condition == *name))
    {
        let mut manifest = walk.manifest.clone();
        // Without the files that were kept, only the electrodes of a researcher's implant go unsaid.
        drop(manifest.restore_condition(&walk.folder));
        used.push(Used {
            shows_photographs: with_photographs.contains(&&manifest.condition.name),
            condition: manifest.condition,
            is_walked: true,
            is_real: walk.is_real(),
            pace: manifest.real.map(|real| real.pace),
            shows_chart: false,
            has_headset: manifest.equipment.headset.is_some(),
        });
    }
    let Some(materials) = materials else { return used };
    let planned = materials.names()[..2].concat();
    let searched = materials.searched_conditions();
    let charted = materials.study.acuity_task().map_or(Vec::new(), |acuity| acuity.conditions);
    for (file, condition) in &materials.conditions {
        if used.iter().all(|one| one.condition.name != condition.name) {
            let is_practised = materials.study.practice.iter().any(|walk| walk.condition == *file);
            let is_planned =
                materials.study.has_walks() && planned.contains(&condition.name.trim());
            used.push(Used {
                condition: condition.clone(),
                is_walked: is_practised
                    || is_planned
                    || searched.contains(&condition.name.as_str()),
                is_real: materials.study.live.is_some(),
                pace: None,
                shows_chart: charted.contains(file),
                shows_photographs: with_photographs.contains(&&condition.name),
                has_headset: false,
            });
        }
    }
    used
}

/// Gives each clause once, after the conditions of which it holds.
fn shared(
    used: &[Used],
    materials: Option<&Materials>,
    clauses: fn(&Used) -> Vec<String>,
) -> String {
    let of_each = used.iter().map(clauses).collect_vec();
    let holders =
        |clause: &String| of_each.iter().positions(|own| own.contains(clause)).collect_vec();
    // Every condition's main clause comes before any condition's details.
    let by_place = of_each.iter().flat_map(|own| own.iter().enumerate()).sorted_by_key(|it| it.0);
    let all = by_place.map(|(_, clause)| clause).unique();
    let all = all.map(|clause| (holders(clause), clause)).collect_vec();
    let names = used.iter().map(|one| one.condition.name.as_str()).collect_vec();
    let mut sentences = Vec::new();
    for group in all.iter().map(|(holders, _)| holders).unique() {
        let mut clauses = all.iter().filter(|(own, _)| own == group).map(|(_, clause)| clause);
        let subject = subject(group, &names, materials);
        sentences.extend(clauses.next().map(|first| format!("{subject}, {first}.")));
        sentences.extend(clauses.map(|clause| format!("{}.", capitalised(clause))));
    }
    sentences.join(" ")
}

/// The shortest way to say which conditions are meant, given their places among all `names`.
fn subject(group: &[usize], names: &[&str], materials: Option<&Materials>) -> String {
    let (inside, outside): (Vec<_>, Vec<_>) = (0..names.len()).partition(|at| group.contains(at));
    let list = |places: &[usize]| listed(places.iter().map(|&at| quoted(names[at])));
    if inside.len() == 1 {
        return format!("Under {}", list(&inside));
    }
    if outside.is_empty() {
        return "Under all conditions".into();
    }
    match materials.and_then(|materials| by_levels(group, names, materials)) {
        Some(subject) => subject,
        None if 2 * outside.len() < inside.len() => {
            format!("Under all conditions but {}", list(&outside))
        }
        None => format!("Under {}", list(&inside)),
    }
}

/// Names a group of conditions by its levels, if it has every cell that these levels make.
fn by_levels(group: &[usize], names: &[&str], materials: &Materials) -> Option<String> {
    let factors = materials.factors();
    let levels = names.iter().map(|name| materials.levels_at(None, Some(name))).collect_vec();
    let is_cell = |at: &usize| levels[*at].iter().any(Option::is_some);
    let (cells, others): (Vec<usize>, Vec<_>) = group.iter().partition(|at| is_cell(at));
    let all_cells = (0..names.len()).filter(is_cell).collect_vec();
    let taken = |places: &[usize], factor: usize| {
        places.iter().filter_map(|&at| levels[at][factor].as_ref()).unique().collect_vec()
    };
    let own = (0..factors.len()).map(|factor| taken(&cells, factor)).collect_vec();
    let fits = |at: &&usize| {
        let mut pairs = levels[**at].iter().zip(&own);
        pairs.all(|(level, own)| level.as_ref().is_none_or(|level| own.contains(&level)))
    };
    if cells.len() < 2 || all_cells.iter().filter(fits).count() != cells.len() {
        return None;
    }
    let narrowed = (0..factors.len()).filter(|&at| own[at].len() < taken(&all_cells, at).len());
    let narrowed = listed(narrowed.map(|at| {
        let levels = own[at].iter().map(|level| quoted(level)).join(" or ");
        format!("the {} {levels}", design::in_words(&factors[at]))
    }));
    let subject = match narrowed.as_str() {
        "" => "In all cells of the design".into(),
        _ => format!("With {narrowed}"),
    };
    let others = listed(others.iter().map(|&at| quoted(names[at])));
    Some(if others.is_empty() { subject } else { format!("{subject}, and under {others}") })
}

impl Used {
    fn scene(&self) -> Vec<String> {
        let on_photographs = self.condition.clone().for_photographs();
        let is_for_photographs_alone = self.shows_photographs && !self.is_walked;
        let condition = if is_for_photographs_alone { &on_photographs } else { &self.condition };
        let mut clauses = scenes::clauses(&condition.scene);
        if self.shows_photographs {
            let mut differing = scenes::clauses(&on_photographs.scene);
            differing.retain(|clause| !clauses.contains(clause));
            clauses.extend(differing.iter().map(|clause| format!("on photographs, {clause}")));
        }
        if let Some(sources) = condition.sources().filter(|_| self.is_walked) {
            clauses.extend(scenes::sources(sources));
        }
        if condition.retina {
            clauses.push("the picture first passed a parvocellular model of the retina".into());
        }
        if !condition.filters.is_empty() {
            let names = listed(condition.filters.iter().map(|filter| scenes::file(&filter.file)));
            clauses.push(format!("the simplified picture was then filtered by {names}"));
        }
        clauses
    }

    fn camera(&self) -> Vec<String> {
        let Condition { camera, crop_deg, zoom, update_rate_hz, display_delay_ms, .. } =
            &self.condition;
        let mut clauses = Vec::new();
        if !self.condition.uses_camera() {
            return clauses;
        }
        if self.is_walked || self.shows_chart {
            let place = if self.condition.crop_centred { "centre" } else { "bottom centre" };
            if let Some(Pace { frame_px: [columns, rows], frame_deg: [wide, high], .. }) = self.pace
            {
                clauses.push(format!(
                    "the camera's pictures were cut to {wide:.0} by {high:.0} degrees and scaled \
                     to {columns} by {rows} pixels"
                ));
            } else if self.shows_chart || !self.is_real {
                clauses.push(format!(
                    "a camera at the eye took square pictures of {} pixels and {} degrees a side",
                    camera.size_px, camera.field_deg
                ));
            }
            clauses.push(format!("a crop of {crop_deg} degrees at the picture's {place} was used"));
        }
        clauses.extend(camera.faults().iter().flat_map(sensors::clauses));
        if self.is_walked {
            let taken =
                if self.is_real { "its picture was taken" } else { "the head's pose was read" };
            clauses.push(format!(
                "the view was updated at {update_rate_hz} Hz, no sooner than {display_delay_ms} ms \
                 after {taken}"
            ));
        }
        if *zoom != 1.0 {
            clauses.push(format!("the middle of the view was magnified {zoom} times"));
        }
        clauses
    }

    fn implant(&self) -> Vec<String> {
        let condition = &self.condition;
        let mut clauses = implants::clauses(condition);
        clauses.extend(match &condition.gaze {
            Gaze::Fixed => None,
            Gaze::Live if self.has_headset => {
                Some("gaze came from the headset's eye tracker".into())
            }
            Gaze::Live => Some("gaze was followed live, on a monitor by the mouse pointer".into()),
            Gaze::Recording(path) => {
                Some(format!("gaze was played back from {}", scenes::file(path)))
            }
        });
        if let Some(periphery) = &condition.periphery {
            let scotoma_deg = periphery.scotoma_deg;
            clauses
                .push(format!("natural vision remained around a scotoma of {scotoma_deg} degrees"));
        }
        clauses
    }
}
