//! A visit as a list of steps: the tasks' own, and the consent, questionnaires and breaks around them.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::materials::{DETAILS, Materials};
use super::questionnaire::{Item, Questionnaire};
use super::schema::{Asked, Occasion};
use super::signs::Teacher;
use super::visit_file::VisitFile;
use crate::frame::seed::{self, Rng};
use crate::lab::tasks::{Answer, Awaits, Exposure, Prompt, ReplyId, Setup, Step, Walk, WalkSpec};

const CONSENT: &str = "consent";
const CALIBRATION: &str = "calibration";
pub(super) const INSTRUCTIONS: &str = "instructions";
const BREAK: &str = "break";
/// The forms under which results list the visit's own prompts.
pub(super) const OWN_FORMS: [&str; 4] = [CONSENT, CALIBRATION, INSTRUCTIONS, BREAK];

impl Materials {
    /// The steps of a visit, given its replies so far.
    pub(super) fn steps(&self, setup: &Setup, visit: &VisitFile) -> Vec<Step> {
        let mut steps: Vec<_> = self.opening(visit).into_iter().map(Step::Prompt).collect();
        let mut rng = seed::rng(self.study.seed, "pairs", visit.slot.into());
        let mut last_walk = None;
        let mut teacher = Teacher::default();
        for mut step in self.steps_of_tasks(setup, visit) {
            let mut following = Vec::new();
            match &mut step {
                Step::Prompt(Prompt { id, .. }) | Step::Exposure(Exposure { id, .. }) => {
                    id.after_trial = last_walk;
                }
                Step::Walk(walk) => {
                    if let WalkSpec::Street(spec) = &walk.spec {
                        steps.extend(
                            teacher.cards_before(spec, last_walk).into_iter().map(Step::Exposure),
                        );
                    }
                    last_walk = Some(walk.planned.trial);
                    following = self.after_walk(walk, visit, &mut rng);
                }
            }
            steps.push(step);
            steps.extend(following.into_iter().map(Step::Prompt));
        }
        // With no walk to follow, the questionnaires come last.
        if last_walk.is_none() {
            for asked in &self.study.questionnaires {
                steps.extend(self.questions(asked, &mut rng).into_iter().map(Step::Prompt));
            }
        }
        steps
    }

    /// The steps of one task after another.
    pub(super) fn steps_of_tasks(&self, setup: &Setup, visit: &VisitFile) -> Vec<Step> {
        let mut steps = Vec::new();
        for task in self.study.tasks() {
            steps.extend(task.steps(setup, &self.sitting(task.as_ref(), visit)));
        }
        steps
    }

    /// The prompts before the first task.
    fn opening(&self, visit: &VisitFile) -> Vec<Prompt> {
        let study = &self.study;
        let yes_or_no = Awaits::Answer(Answer::Choice(vec!["yes".into(), "no".into()]));
        let mut consent =
            Prompt::new(ReplyId::new(CONSENT, "agrees"), "Consent", &study.consent, yes_or_no);
        consent.excludes.push("no".into());
        let mut prompts = vec![consent];

        let screening = &self.questionnaires[&study.screening];
        prompts.extend(screening.items.iter().map(|item| asking(screening, item)));
        let details = &self.questionnaires[DETAILS];
        let wanted = details.items.iter().filter(|item| study.details.contains(&item.name));
        prompts.extend(wanted.map(|item| asking(details, item)));

        if !visit.schedule.is_empty() {
            let id = ReplyId::new(CALIBRATION, "eye_height_m");
            let text = "Sit or stand as you will during the walks, and look straight ahead.";
            prompts.push(Prompt::new(id, "Eye height", text, Awaits::EyeHeight));
        }
        for (page, text) in (1..).zip(&study.instructions) {
            let id = ReplyId::new(INSTRUCTIONS, &format!("page_{page}_s"));
            prompts.push(Prompt::new(id, "Instructions", text, Awaits::Press { after_s: 0.0 }));
        }
        prompts
    }

    /// The questionnaires and the break that follow a walk.
    fn after_walk(&self, walk: &Walk, visit: &VisitFile, rng: &mut Rng) -> Vec<Prompt> {
        let planned = &walk.planned;
        if planned.practice {
            return Vec::new();
        }
        let is_last = visit.schedule.last() == Some(planned);
        let reached = match walk.ends_condition {
            true if is_last => Occasion::AllTrials,
            true => Occasion::EachCondition,
            false => Occasion::EachTrial,
        };
        let mut due: Vec<_> =
            self.study.questionnaires.iter().filter(|asked| asked.after <= reached).collect();
        due.sort_by_key(|asked| asked.after);

        let mut prompts = Vec::new();
        for asked in due {
            for mut prompt in self.questions(asked, rng) {
                if asked.after != Occasion::AllTrials {
                    prompt.id.condition = Some(self.conditions[&planned.condition].name.clone());
                }
                prompts.push(prompt);
            }
        }
        let counted = visit.schedule.iter().filter(|other| !other.practice);
        let walked = counted.filter(|other| other.trial <= planned.trial).count() as u32;
        if let Some(breaks) = &self.study.breaks
            && walked.is_multiple_of(breaks.every_trials)
            && !is_last
        {
            let id = ReplyId::new(BREAK, "duration_s");
            let text = "Take a rest. You may take the headset off.";
            let awaits = Awaits::Press { after_s: breaks.at_least_s };
            prompts.push(Prompt::new(id, "Break", text, awaits));
        }
        for prompt in &mut prompts {
            prompt.id.after_trial = Some(planned.trial);
        }
        prompts
    }

    /// A questionnaire's items, and then its pairs.
    fn questions(&self, asked: &Asked, rng: &mut Rng) -> Vec<Prompt> {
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
        form.items.iter().chain(&pairs).map(|item| asking(form, item)).collect()
    }
}

fn asking(form: &Questionnaire, item: &Item) -> Prompt {
    Prompt {
        id: ReplyId::new(&form.name, &item.name),
        title: item.title.clone(),
        text: item.question.clone(),
        awaits: Awaits::Answer(item.answer.clone()),
        excludes: item.excludes.clone(),
    }
}
