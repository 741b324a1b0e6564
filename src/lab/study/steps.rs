//! A visit as a list of steps, from consent to the last question.

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::resolve::{DETAILS, Materials, OWN_FORMS};
use super::schema::{Asked, Occasion};
use super::{Answer, Item, PlannedTrial, Questionnaire};
use crate::frame::seed;

/// One thing that happens in a visit.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// The participant reads, answers or rests.
    Prompt(Prompt),
    /// The participant walks.
    Trial(PlannedTrial),
}

/// Names a prompt within a visit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    /// The questionnaire, or the kind of step.
    pub form: String,
    /// The question.
    pub item: String,
    /// The trial that it follows, if any.
    pub after_trial: Option<u32>,
    /// The condition that it is about, if any.
    pub condition: Option<String>,
}

/// What is put before the participant between trials.
#[derive(Debug, Clone, PartialEq)]
pub struct Prompt {
    /// Its name in the results.
    pub key: Key,
    /// Its heading.
    pub title: String,
    /// Its words.
    pub text: String,
    /// What it takes to move on.
    pub reply: Reply,
    /// The answers that end the visit.
    pub excludes: Vec<String>,
    /// An item of its form. If that got no answer, this is not asked.
    pub follows: Option<String>,
}

/// What it takes to move on from a prompt.
#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// An answer.
    Answer(Answer),
    /// A press of the button, after at least this many seconds.
    Wait(f64),
    /// A press of the button while the head is tracked. Its height is recorded.
    EyeHeight,
    /// A press shows a stimulus, and the next takes it away. The time between is recorded.
    Look {
        /// Which of the visit's stimuli.
        number: usize,
        /// After this it goes by itself, and no time is recorded.
        limit_s: f64,
    },
}

impl Prompt {
    pub(super) fn new(
        form: &str,
        item: impl ToString,
        title: &str,
        text: &str,
        reply: Reply,
    ) -> Self {
        let key =
            Key { form: form.into(), item: item.to_string(), after_trial: None, condition: None };
        Self {
            key,
            title: title.into(),
            text: text.into(),
            reply,
            excludes: Vec::new(),
            follows: None,
        }
    }

    fn asking(form: &Questionnaire, item: &Item) -> Self {
        let prompt = Self::new(
            &form.name,
            &item.name,
            &item.title,
            &item.question,
            Reply::Answer(item.answer.clone()),
        );
        Self { excludes: item.excludes.clone(), ..prompt }
    }

    fn after(mut self, trial: u32, condition: Option<&String>) -> Self {
        (self.key.after_trial, self.key.condition) = (Some(trial), condition.cloned());
        self
    }
}

impl Materials {
    /// The steps of the visit in `slot`.
    pub(super) fn steps(&self, slot: u32, schedule: &[PlannedTrial]) -> Vec<Step> {
        let mut steps: Vec<_> = self.opening().into_iter().map(Step::Prompt).collect();
        let mut rng = seed::rng(self.study.seed, "pairs", slot.into());
        for (index, trial) in schedule.iter().enumerate() {
            steps.push(Step::Trial(trial.clone()));
            if !trial.practice {
                let walked =
                    schedule[..=index].iter().filter(|trial| !trial.practice).count() as u32;
                let prompts =
                    self.after_trial(trial, walked, index + 1 == schedule.len(), &mut rng);
                steps.extend(prompts.into_iter().map(Step::Prompt));
            }
        }
        let looks = self
            .study
            .recognition
            .iter()
            .flat_map(|recognition| recognition.prompts(self.study.seed, slot));
        let forms = self.study.questionnaires.iter().filter(|_| schedule.is_empty());
        let questions = forms.flat_map(|asked| self.questions(asked, &mut rng));
        for mut prompt in looks.chain(questions) {
            prompt.key.after_trial = schedule.last().map(|last| last.trial);
            steps.push(Step::Prompt(prompt));
        }
        steps
    }

    fn questions(&self, asked: &Asked, rng: &mut seed::Rng) -> Vec<Prompt> {
        let form = &self.questionnaires[&asked.questionnaire];
        // Neither the order of the pairs nor that within one may favour an item.
        let mut pairs = form.pairs();
        pairs.shuffle(rng);
        for pair in &mut pairs {
            if let Answer::Choice(options) = &mut pair.answer
                && rng.random()
            {
                options.reverse();
            }
        }
        form.items.iter().chain(&pairs).map(|item| Prompt::asking(form, item)).collect()
    }

    fn opening(&self) -> Vec<Prompt> {
        let (study, [consent, calibration, instructions, _]) = (&self.study, OWN_FORMS);
        let yes_or_no = Reply::Answer(Answer::Choice(vec!["yes".into(), "no".into()]));
        let mut prompts = vec![Prompt {
            excludes: vec!["no".into()],
            ..Prompt::new(consent, "agrees", "Consent", &study.consent, yes_or_no)
        }];
        let (screening, details) =
            (&self.questionnaires[&study.screening], &self.questionnaires[DETAILS]);
        prompts.extend(screening.items.iter().map(|item| Prompt::asking(screening, item)));
        let wanted = details.items.iter().filter(|item| study.details.contains(&item.name));
        prompts.extend(wanted.map(|item| Prompt::asking(details, item)));
        let posture = "Sit or stand as you will during the walks, and look straight ahead.";
        prompts.extend(study.has_walks().then(|| {
            Prompt::new(calibration, "eye_height_m", "Eye height", posture, Reply::EyeHeight)
        }));
        let pages = (1..).zip(&study.instructions);
        prompts.extend(pages.map(|(page, text)| {
            Prompt::new(
                instructions,
                format!("page_{page}_s"),
                "Instructions",
                text,
                Reply::Wait(0.0),
            )
        }));
        prompts
    }

    fn after_trial(
        &self,
        trial: &PlannedTrial,
        walked: u32,
        is_last: bool,
        rng: &mut seed::Rng,
    ) -> Vec<Prompt> {
        let reached = match trial.repetition == self.study.repetitions {
            true if is_last => Occasion::AllTrials,
            true => Occasion::EachCondition,
            false => Occasion::EachTrial,
        };
        let mut due: Vec<_> =
            self.study.questionnaires.iter().filter(|asked| asked.after <= reached).collect();
        due.sort_by_key(|asked| asked.after as u8);
        let mut prompts = Vec::new();
        for asked in due {
            let about = Some(&self.conditions[&trial.condition].name)
                .filter(|_| asked.after != Occasion::AllTrials);
            prompts.extend(
                self.questions(asked, rng)
                    .into_iter()
                    .map(|prompt| prompt.after(trial.trial, about)),
            );
        }
        if let Some(breaks) = self
            .study
            .breaks
            .as_ref()
            .filter(|breaks| !is_last && walked.is_multiple_of(breaks.every_trials))
        {
            let rest = "Take a rest. You may take the headset off.";
            prompts.push(
                Prompt::new(
                    OWN_FORMS[3],
                    "duration_s",
                    "Break",
                    rest,
                    Reply::Wait(breaks.at_least_s),
                )
                .after(trial.trial, None),
            );
        }
        prompts
    }
}
