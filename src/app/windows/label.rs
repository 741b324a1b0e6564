//! The window in which someone marks the most important object of each photograph.

use std::path::PathBuf;
use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Key, Stroke, Ui};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, PrimaryEguiContext};
use crossbeam_channel::Receiver;

use super::panels::{self, WARNING};
use crate::app::game::launch::{self, Display};
use crate::files::choices;
use crate::frame::Outline;
use crate::pipeline::photo::{Label, Photo, PhotoError, PhotoReader};
use crate::vision::ranking::Mode;

const CHOSEN: Color32 = Color32::from_rgb(255, 179, 0);

/// What is to be labelled.
pub struct Job {
    /// The photographs. There is at least one.
    pub photos: Vec<PathBuf>,
    /// What has been saved so far.
    pub labels: Vec<Label>,
    /// The file in which the labels are saved.
    pub out: PathBuf,
    /// The name of the person who labels.
    pub by: String,
}

#[derive(Resource)]
struct Labelling {
    job: Job,
    reader: Arc<PhotoReader>,
    index: usize,
    /// Finding a photograph's objects may take many seconds.
    loading: Option<Receiver<Result<Photo, PhotoError>>>,
    photo: Option<(egui::TextureHandle, Arc<[Outline]>)>,
    /// The label being written. Its `object` is empty until one is chosen.
    draft: Label,
    problem: Option<String>,
}

/// Runs until the window is closed. It begins at the first photograph without a label.
pub fn run(job: Job, reader: PhotoReader, display: Display) -> anyhow::Result<()> {
    let mut labelling = Labelling {
        job,
        reader: reader.into(),
        index: 0,
        loading: None,
        photo: None,
        draft: Label::default(),
        problem: None,
    };
    let first_unlabelled =
        (0..labelling.job.photos.len()).find(|&index| labelling.saved(index).is_none());
    labelling.open(first_unlabelled.unwrap_or(0));
    launch::run("phosnav labels", display, |app| {
        app.add_plugins(super::egui_plugin)
            .insert_resource(labelling)
            .add_systems(Startup, |mut commands: Commands| {
                commands.spawn((Camera3d::default(), PrimaryEguiContext));
            })
            .add_systems(EguiPrimaryContextPass, show);
    })
}

fn show(mut contexts: EguiContexts, mut labelling: ResMut<Labelling>) -> Result {
    let mut ui = panels::root(contexts.ctx_mut()?);
    if let Some(photo) = labelling.loading.as_ref().and_then(|loading| loading.try_recv().ok()) {
        labelling.loading = None;
        match photo {
            Ok(photo) => {
                let texture = panels::upload(&ui, &photo.picture.into_rgba8(), None);
                labelling.photo = Some((texture, photo.objects.unwrap_or_default()));
            }
            Err(error) => labelling.problem = Some(format!("{error:#}")),
        }
    }
    egui::Panel::right("fields").exact_size(320.0).resizable(false).show(&mut ui, |ui| {
        ui.spacing_mut().item_spacing.y = 8.0;
        labelling.steps(ui);
        ui.separator();
        labelling.fields(ui);
        ui.separator();
        labelling.objects(ui);
    });
    egui::CentralPanel::default().show(&mut ui, |ui| labelling.picture(ui));
    Ok(())
}

/// A row of a grid, with a menu of an enum's keywords.
fn pick<T>(ui: &mut Ui, title: &str, value: &mut T)
where
    T: serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema + PartialEq,
{
    let picked = serde_json::json!(value).as_str().unwrap_or_default().replace('_', " ");
    ui.label(title);
    egui::ComboBox::from_id_salt(title).width(170.0).selected_text(picked).show_ui(ui, |ui| {
        for choice in choices::<T>() {
            ui.selectable_value(value, choice.value, choice.word.replace('_', " "));
        }
    });
    ui.end_row();
}

impl Labelling {
    fn name(&self, index: usize) -> String {
        self.job.photos[index].file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn saved(&self, index: usize) -> Option<&Label> {
        let name = self.name(index);
        self.job.labels.iter().find(|label| label.image == name)
    }

    /// A new photograph keeps the last one's context, and nothing that is about its object.
    fn open(&mut self, index: usize) {
        let Label { environment, scene, mode, target, .. } = self.draft.clone();
        self.draft = self.saved(index).cloned().unwrap_or(Label {
            image: self.name(index),
            environment,
            scene,
            mode,
            target,
            ..Label::default()
        });
        let (sender, loading) = crossbeam_channel::bounded(1);
        let reader = self.reader.clone();
        let path = self.job.photos[index].clone();
        std::thread::spawn(move || drop(sender.send(reader.read(&path))));
        self.index = index;
        self.loading = Some(loading);
        self.photo = None;
        self.problem = None;
    }

    fn choose(&mut self, object: &Outline) {
        self.draft.annotation_id = object.id;
        self.draft.object = object.class.clone();
    }

    fn is_chosen(&self, object: &Outline) -> bool {
        self.draft.annotation_id == object.id && self.draft.object == object.class
    }

    fn save(&mut self) {
        let target = self
            .draft
            .target
            .as_deref()
            .map(str::trim)
            .filter(|target| self.draft.mode == Mode::ObjectSearch && !target.is_empty());
        let label = Label {
            target: target.map(Into::into),
            labelled_by: self.job.by.clone(),
            ..self.draft.clone()
        };
        match self
            .reader
            .require_target(&label.context())
            .and_then(|()| Ok(label.save(&self.job.out)?))
        {
            Ok(labels) => {
                self.job.labels = labels;
                self.open((self.index + 1).min(self.job.photos.len() - 1));
            }
            Err(error) => self.problem = Some(error.to_string()),
        }
    }

    fn steps(&mut self, ui: &mut Ui) {
        let count = self.job.photos.len();
        ui.heading(format!("Photo {} of {count}", self.index + 1));
        let state = if self.saved(self.index).is_some() { ", saved" } else { "" };
        ui.label(format!("{}{state}", self.draft.image));
        ui.label(format!("Labels in {}: {}", self.job.out.display(), self.job.labels.len()));
        ui.horizontal(|ui| {
            // Steps wait for the photograph, so that presses do not queue up work for the networks.
            let is_loaded = self.loading.is_none();
            let can_save = self.photo.is_some() && !self.draft.object.is_empty();
            let mut offer = |label, key, is_enabled: bool| {
                ui.add_enabled(is_enabled, egui::Button::new(label)).clicked()
                    || (is_enabled && ui.input(|input| input.key_pressed(key)))
            };
            let goes_back = offer("Back (PgUp)", Key::PageUp, is_loaded && self.index > 0);
            let skips = offer("Skip (PgDn)", Key::PageDown, is_loaded && self.index + 1 < count);
            let saves = offer("Save (Enter)", Key::Enter, can_save);
            if saves {
                self.save();
            } else if skips {
                self.open(self.index + 1);
            } else if goes_back {
                self.open(self.index - 1);
            }
        });
        if let Some(problem) = &self.problem {
            ui.colored_label(WARNING, problem);
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        let draft = &mut self.draft;
        egui::Grid::new("fields").spacing([12.0, 8.0]).show(ui, |ui| {
            pick(ui, "Environment", &mut draft.environment);
            pick(ui, "Scene", &mut draft.scene);
            pick(ui, "User mode", &mut draft.mode);
            ui.label("Target");
            ui.add_enabled(
                draft.mode == Mode::ObjectSearch,
                egui::TextEdit::singleline(draft.target.get_or_insert_default())
                    .desired_width(162.0),
            );
            ui.end_row();
            pick(ui, "Reason", &mut draft.reason);
            pick(ui, "Distance", &mut draft.distance);
            for (title, score) in
                [("Importance", &mut draft.importance), ("Confidence", &mut draft.confidence)]
            {
                ui.label(title);
                ui.add(egui::Slider::new(score, 1..=5));
                ui.end_row();
            }
        });
    }

    fn objects(&mut self, ui: &mut Ui) {
        let Some((_, objects)) = self.photo.clone() else { return };
        ui.label(if objects.is_empty() {
            "It has no objects; skip it."
        } else {
            "Click the most important object, here or in the photo."
        });
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (number, object) in (1..).zip(&*objects) {
                let name = format!("{number}  {}", object.class);
                if ui.selectable_label(self.is_chosen(object), name).clicked() {
                    self.choose(object);
                }
            }
        });
    }

    fn picture(&mut self, ui: &mut Ui) {
        let Some((texture, objects)) = self.photo.clone() else {
            if self.loading.is_some() {
                ui.label("Finding the objects…");
            }
            return;
        };
        let response =
            ui.add(egui::Image::new(&texture).shrink_to_fit().sense(egui::Sense::click()));
        let on_screen = |share: glam::Vec2| response.rect.lerp_inside(egui::vec2(share.x, share.y));
        let area = |object: &Outline| {
            egui::Rect::from_two_pos(on_screen(object.rect.min), on_screen(object.rect.max))
        };
        if response.clicked()
            && let Some(at) = response.interact_pointer_pos()
        {
            // The smallest object is chosen, since a larger one can be clicked elsewhere.
            let under = objects.iter().filter(|object| area(object).contains(at));
            if let Some(smallest) = under.min_by(|a, b| a.rect.area().total_cmp(&b.rect.area())) {
                self.choose(smallest);
            }
        }
        let painter = ui.painter_at(response.rect);
        for (number, object) in (1..).zip(&*objects) {
            let stroke = if self.is_chosen(object) {
                Stroke::new(4.0, CHOSEN)
            } else {
                Stroke::new(1.5, Color32::CYAN)
            };
            let area = area(object);
            let text = painter.layout_no_wrap(
                format!("{number} {}", object.class),
                egui::FontId::proportional(13.0),
                Color32::BLACK,
            );
            painter.rect_stroke(area, 0.0, stroke, egui::StrokeKind::Inside);
            painter.rect_filled(
                egui::Rect::from_min_size(area.min, text.size()),
                0.0,
                stroke.color,
            );
            painter.galley(area.min, text, Color32::BLACK);
        }
    }
}
