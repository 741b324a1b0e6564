//! A condition's implant and its percepts, in clauses that can follow "Under this condition,".

use super::scenes::file;
use crate::analysis::report::words::percent;
use crate::files::rounded;
use crate::frame::Eye;
use crate::pipeline::Condition;
use crate::prosthesis::{
    Adaptation, EncoderKind, Geometry, Implant, ImplantKind, Model, Pattern, ProsthesisSettings,
    Raster, Smooth, Time, Tone,
};

pub(super) fn clauses(condition: &Condition) -> Vec<String> {
    let Some(settings) = &condition.prosthesis else {
        let clause = condition.uses_camera().then(|| "no implant was simulated".into());
        return Vec::from_iter(clause);
    };
    let implant = settings.placed_implant(Eye::Right, |path| condition.library().text(path)).ok();
    let mut clauses = vec![device(&settings.implant, implant.as_ref())];
    clauses.extend(placement(settings));
    clauses.push(encoder(&settings.encoder()));
    clauses.push(match settings.levels {
        1 => "each electrode was either on or off".into(),
        levels => format!("amplitudes had {levels} levels above zero"),
    });
    clauses.extend(phosphenes(settings, implant.as_ref()));
    clauses.extend(faults(settings));
    clauses.extend(time(&settings.time));
    clauses
}

fn device(kind: &ImplantKind, implant: Option<&Implant>) -> String {
    let name = match kind {
        ImplantKind::Prima => "PRIMA".into(),
        ImplantKind::Argus1 => "Argus I".into(),
        ImplantKind::Argus2 => "Argus II".into(),
        ImplantKind::AlphaIms => "Alpha IMS".into(),
        ImplantKind::AlphaAms => "Alpha AMS".into(),
        ImplantKind::Imie => "IMIE".into(),
        ImplantKind::Photovoltaic40 | ImplantKind::Photovoltaic55 | ImplantKind::Photovoltaic75 => {
            "a photovoltaic array".into()
        }
        ImplantKind::Suprachoroidal24 => "the 24-channel suprachoroidal array".into(),
        ImplantKind::Suprachoroidal44 => "the 44-channel suprachoroidal array".into(),
        ImplantKind::Grid(grid) => format!("a grid of {} by {}", grid.columns, grid.rows),
        ImplantKind::Csv(path) => format!("the array in {}", file(path)),
    };
    let layout = implant.map_or(String::new(), |implant| {
        format!(", with {} electrodes {:.0} µm apart", implant.names.len(), implant.pitch_um)
    });
    format!("the simulated implant was {name}{layout}")
}

fn placement(settings: &ProsthesisSettings) -> Vec<String> {
    let mut clauses = vec![match settings.geometry {
        Geometry::Stretched => "the array was stretched to fill the window".to_owned(),
        Geometry::True => "the array was shown at its true size and place".to_owned(),
    }];
    if settings.rotation_deg != 0.0 {
        let way = if settings.rotation_deg > 0.0 { "clockwise" } else { "anticlockwise" };
        let turn_deg = settings.rotation_deg.abs();
        clauses
            .push(format!("the array was turned {turn_deg} degrees {way}, as its wearer saw it"));
    }
    if settings.position_um != [0.0; 2] {
        let [x_um, y_um] = settings.position_um;
        let across = if x_um < 0.0 { "left" } else { "right" };
        let down = if y_um < 0.0 { "upward" } else { "downward" };
        clauses.push(format!(
            "the array's centre was moved from the fovea by {} µm to the {across} and {} µm {down}, \
             as its wearer saw it",
            x_um.abs(),
            y_um.abs()
        ));
    }
    clauses
}

fn encoder(kind: &EncoderKind) -> String {
    match kind {
        EncoderKind::Neural => "a network that was trained to make the percept resemble the \
                                picture set the electrodes' amplitudes"
            .into(),
        EncoderKind::Sample => "each electrode took the picture's brightness at its centre".into(),
        EncoderKind::Mean => "each electrode took the picture's mean brightness around it".into(),
        EncoderKind::Sparse => "a network that was trained to outline objects with few electrodes \
                                set the amplitudes"
            .into(),
        EncoderKind::Filter => "the last filter set the amplitudes".into(),
        EncoderKind::Network(path) => format!("the network {} set the amplitudes", file(path)),
    }
}

fn phosphenes(settings: &ProsthesisSettings, implant: Option<&Implant>) -> Vec<String> {
    let mut clauses = vec![match &settings.model {
        Model::Scoreboard => "phosphenes were round Gaussians that added up, as in the scoreboard \
                              model (Beyeler et al., 2019)"
            .into(),
        Model::AxonMap(axons) => format!(
            "phosphenes streaked along the nerve fibres, as in the axon map model (Beyeler et al., \
             2019), with a λ of {} µm",
            axons.lambda_um
        ),
        Model::Blobs(blobs) => format!(
            "each phosphene was a Gaussian within its electrode's cell, and shrank to {} of its \
             size when dim",
            percent(blobs.dim_size)
        ),
        Model::Smooth(smooth) => low_pass(smooth),
    }];
    if let Model::AxonMap(axons) = &settings.model
        && axons.meridian_blend_deg > 0.0
    {
        let blend_deg = axons.meridian_blend_deg;
        clauses.push(format!(
            "streaks were blurred by {blend_deg} degrees at the horizontal meridian"
        ));
    }
    if let Some(rho_um) = settings.rho_um.or_else(|| settings.model.usual_rho_um(implant?)) {
        clauses.push(format!("a phosphene's SD (ρ) was {} µm on the retina", rounded(rho_um, 1)));
    }
    clauses
}

fn low_pass(Smooth { taper, tone }: &Smooth) -> String {
    let curve = match tone {
        Tone::Gamma(gamma) => format!("a gamma of {gamma}"),
        Tone::Sigmoid { gain, midpoint } => {
            format!("a logistic tone curve with a gain of {gain} and a midpoint of {midpoint}")
        }
    };
    format!(
        "the percept was smooth, after a low-pass filter at the array's sampling limit with a \
         Tukey taper of {taper}, and {curve}"
    )
}

fn faults(settings: &ProsthesisSettings) -> Vec<String> {
    let ProsthesisSettings { dropout, threshold, threshold_sd, .. } = *settings;
    let mut clauses = Vec::new();
    if dropout > 0.0 {
        clauses.push(format!(
            "a random {} of the electrodes, drawn once for each participant, gave no phosphene",
            percent(dropout)
        ));
    }
    if threshold > 0.0 || threshold_sd > 0.0 {
        clauses.push(format!(
            "the electrodes' thresholds had a mean of {} of the full amplitude, and an SD of {}",
            percent(threshold),
            percent(threshold_sd)
        ));
    }
    clauses
}

fn time(time: &Time) -> Vec<String> {
    let mut clauses = Vec::new();
    if let Some(Raster { pattern, groups, cycle_hz }) = &time.raster {
        let grouped = match pattern {
            Pattern::Rows => "bands of rows",
            Pattern::Columns => "bands of columns",
            Pattern::Checkerboard => "interleaved groups",
            Pattern::Random => "random groups",
        };
        clauses.push(format!(
            "the electrodes took turns in {groups} {grouped}, each at {cycle_hz} Hz"
        ));
    }
    if let Some(Adaptation { fade_s, recovery_s, floor }) = time.adaptation {
        clauses.push(format!(
            "a steady percept faded to {} of its brightness with a time constant of {fade_s} s, \
             and recovered with one of {recovery_s} s",
            percent(floor)
        ));
    }
    if time.transient {
        clauses
            .push("each pulse gave the transient photovoltaic response of Ho et al. (2018)".into());
    }
    if time.persistence_ms > 0.0 {
        let tau_ms = time.persistence_ms;
        clauses.push(format!("phosphenes rose and decayed with a time constant of {tau_ms} ms"));
    }
    clauses
}
