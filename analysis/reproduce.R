#!/usr/bin/env Rscript
# Reproduces the numbers of `phosnav analyze` with glmmTMB and emmeans, and prints them as JSON.
# Usage: Rscript reproduce.R trials.csv
# The file is a study's trials.csv, or the tables/trials.csv that `analyze` wrote.
suppressPackageStartupMessages({
  library(glmmTMB)
  library(emmeans)
})

path <- commandArgs(trailingOnly = TRUE)[1]
read <- function(file) read.csv(file, fileEncoding = "UTF-8-BOM", colClasses = c(participant = "character"))
trials <- read(path)
is_true <- function(column) if (is.null(column)) logical(nrow(trials)) else tolower(column) %in% "true"

# The trials that count.
attempt <- if (is.null(trials$attempt)) rep(1, nrow(trials)) else replace(trials$attempt, is.na(trials$attempt), 1)
counts <- !is_true(trials$practice) & trials$outcome %in% c("completed", "timeout") &
  attempt == ave(attempt, trials$participant, trials$trial, FUN = max)
if (any(counts & !is_true(trials$simulated))) counts <- counts & !is_true(trials$simulated)
roster <- file.path(dirname(path), "participants.csv")
if (file.exists(roster)) {
  counts <- counts & !trials$participant %in% with(read(roster), participant[!is.na(replaced_by) & replaced_by != ""])
}
trials <- trials[counts, ]
published <- c("normal", "edges", "smart_k1", "smart_k3")
trials$condition <- factor(trials$condition, union(intersect(published, trials$condition), sort(trials$condition)))
trials$scenario <- factor(trials$scenario)
trials$path_deviation_mean_m <- with(trials, pmax(
  path_deviation_mean_m, min(path_deviation_mean_m[path_deviation_mean_m > 0], na.rm = TRUE) / 2
))

formula_of <- function(measure, terms, rows) {
  varying <- Filter(function(term) length(unique(rows[[term]])) > 1, terms)
  reformulate(c(varying, "(1 | participant)"), measure)
}

# One model that cannot be fitted must not cost the others.
or_reason <- function(model) function(...) tryCatch(model(...), error = function(error) list(error = conditionMessage(error)))

mixed_model <- or_reason(function(rows, measure, terms, family) {
  # A level without a single collision has no finite estimate.
  rows <- rows[!is.na(rows[[measure]]), ]
  is_informed <- function(level) ave(rows[[measure]], level) > 0
  rows <- droplevels(rows[is_informed(rows$condition) & is_informed(rows$scenario), ])
  fit <- glmmTMB(formula_of(measure, terms, rows), rows, family)
  found <- summary(pairs(emmeans(fit, "condition", data = rows, df = Inf)), adjust = "none")
  sides <- combn(levels(rows$condition), 2)
  result <- list(log_lik = -fit$fit$objective, pairwise = data.frame(
    first = sides[1, ], second = sides[2, ], log_ratio = found$estimate, log_ratio_se = found$SE,
    p_bonferroni = p.adjust(found$p.value, "bonferroni", choose(nlevels(trials$condition), 2))
  ))
  if (requireNamespace("DHARMa", quietly = TRUE)) {
    residuals <- DHARMa::simulateResiduals(fit, n = 1000)
    result$diagnostics <- list(
      uniformity_p = DHARMa::testUniformity(residuals, plot = FALSE)$p.value,
      dispersion_p = DHARMa::testDispersion(residuals, plot = FALSE)$p.value
    )
  }
  result
})

models <- function(rows) list(
  collisions = mixed_model(rows, "collisions", c("condition", "repetition", "scenario"), nbinom2()),
  completion_time_s = mixed_model(rows[rows$outcome == "completed", ], "completion_time_s", c("condition", "scenario"), Gamma("log")),
  path_deviation_mean_m = mixed_model(rows, "path_deviation_mean_m", c("condition", "scenario"), Gamma("log"))
)

# glmmTMB has no censoring, so this writes out Laplace's approximation, with numerical derivatives.
censored_time <- or_reason(function(rows) {
  design <- model.matrix(lme4::nobars(formula_of("completion_time_s", c("condition", "scenario"), rows)), rows)
  time <- rows$completion_time_s
  timed_out <- rows$outcome == "timeout"
  cost <- function(parameters) {
    eta <- design %*% parameters[-(1:2)]
    shape <- exp(parameters[2])
    sum(sapply(split(seq_along(time), rows$participant), function(own) {
      joint <- function(b) {
        rate <- shape / exp(eta[own] + parameters[1] * b)
        beyond <- pgamma(time[own], shape, rate, lower.tail = FALSE, log.p = TRUE)
        b^2 / 2 - sum(ifelse(timed_out[own], beyond, dgamma(time[own], shape, rate, log = TRUE)))
      }
      mode <- optimize(joint, c(-8, 8), tol = 1e-10)
      curvature <- (joint(mode$minimum - 0.01) - 2 * mode$objective + joint(mode$minimum + 0.01)) / 0.01^2
      mode$objective + log(curvature) / 2
    }))
  }
  fit <- optim(c(0.2, 2, qr.solve(design, log(time))), cost, method = "BFGS", control = list(reltol = 1e-12, fnscale = length(time)))
  list(log_lik = -fit$value, coefficients = data.frame(term = colnames(design), estimate = unname(fit$par[-(1:2)])))
})

walked <- table(trials$repetition)
last <- max(as.numeric(names(walked)[2 * walked > max(walked)]))
results <- models(trials)
results$completion_time_censored_s <- censored_time(trials)
if (last > min(trials$repetition)) results$last_repetition <- models(trials[trials$repetition == last, ])
cat(jsonlite::toJSON(results, auto_unbox = TRUE, pretty = TRUE, digits = NA), "\n")
