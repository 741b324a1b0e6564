#!/usr/bin/env Rscript
# Reproduces the numbers of `phosnav analyze`, and prints them as JSON: the findings, and the
# paper's mixed models with glmmTMB and emmeans.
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

# The findings.

# Each participant's total under each condition, and how hard those trials were. `block` has an
# intercept for each of its levels: the participants, or one for all if they are not paired.
tallies_of <- function(rows, block, is_count) {
  indicators <- function(column) outer(column, unique(column), "==") + 0
  covariates <- cbind(indicators(rows$scenario), rows$repetition)
  design <- cbind(indicators(block), indicators(rows$condition), covariates)
  own <- tail(seq_len(ncol(design)), ncol(covariates))
  fit <- if (is_count) {
    glm.fit(design, rows$value + 0.01 * mean(rows$value), family = quasipoisson())
  } else {
    lm.fit(design, log(rows$value))
  }
  effects <- replace(fit$coefficients, is.na(fit$coefficients), 0)[own]
  difficulty <- exp(drop(covariates %*% effects))
  cell <- paste(rows$participant, rows$condition)
  tallies <- rows[!duplicated(cell), c("participant", "condition")]
  sums <- function(values) rowsum(values, cell, reorder = FALSE)
  tallies$trials <- drop(sums(rep(1, nrow(rows))))
  tallies$total <- drop(sums(rows$value))
  tallies$exposure <- drop(sums(difficulty))
  tallies$covariates <- sums(covariates) / tallies$trials
  if (!is_count) {
    logs <- log(rows$value / difficulty)
    variance <- sum((logs - ave(logs, cell))^2) / max(1, nrow(rows) - nrow(tallies))
    tallies$exposure <- tallies$exposure * exp(-variance / (2 * tallies$trials))
  }
  information <- crossprod(design)
  inverse <- MASS::ginv(information, tol = 1e-11)
  imbalance <- function(gap) {
    whole <- replace(numeric(ncol(design)), own, gap)
    if (max(abs(information %*% inverse %*% whole - whole)) > 1e-6) NA else drop(whole %*% inverse %*% whole)
  }
  list(tallies = tallies, covariance = inverse[own, own], imbalance = imbalance)
}

# Returns a function from the participants' values to their mean, its variance and its degrees of
# freedom. If the covariates are the same for everyone, these are those of t.test.
mean_of <- function(covariates, variances, covariance, imbalance) {
  n <- length(variances)
  offsets <- sweep(covariates, 2, apply(covariates, 2, weighted.mean, 1 / variances))
  leverage <- covariance %*% crossprod(offsets / sqrt(variances))
  free <- n - 1 - sum(diag(leverage))
  df <- free^2 / (n - 1 - 2 * sum(diag(leverage)) + sum(leverage * t(leverage)))
  if (free < 0.999) free <- NA
  function(values) list(
    value = mean(values), df = df,
    variance = sum((values - mean(values))^2) / free * (1 / n + imbalance / mean(variances))
  )
}

# The likeliest means of each participant's two totals at a ratio, if a trial's theta is 2.
fitted_means <- function(a, b, log_ratio) {
  multiple <- b$exposure / a$exposure / exp(log_ratio)
  square <- multiple * (1 / a$trials + 1 / b$trials) / 2
  linear <- 1 + multiple - (a$total * multiple / b$trials + b$total / a$trials) / 2
  mean_a <- (sqrt(linear^2 + 4 * square * (a$total + b$total)) - linear) / (2 * square)
  list(a = mean_a, b = mean_a * multiple)
}

# At a ratio of 1 and equal exposures, this is log(a's mean + 2) - log(b's mean + 2).
count_contrast <- function(a, b, log_ratio) {
  mean_a <- fitted_means(a, b, log_ratio)$a
  2 * atanh((a$total - mean_a) / (1 + mean_a / (2 * a$trials)) / (2 * pmax(a$trials, b$trials)))
}

count_information <- function(a, b, log_ratio) {
  means <- fitted_means(a, b, log_ratio)
  sum(1 / (1 / means$a + 1 / means$b + (1 / a$trials + 1 / b$trials) / 2))
}

paired_test <- function(model, a, b, is_count) {
  gaps <- a$covariates - b$covariates
  summarise <- mean_of(gaps, 1 / a$trials + 1 / b$trials, model$covariance, model$imbalance(colMeans(gaps)))
  contrast <- function(log_ratio) summarise(
    if (is_count) count_contrast(a, b, log_ratio) else log(a$total / a$exposure / (b$total / b$exposure)) - log_ratio
  )
  list(contrast = contrast, a = a, b = b, is_capped = is_count)
}

welch_test <- function(rows, names, is_count) {
  model <- tallies_of(rows, rep(1, nrow(rows)), is_count)
  groups <- lapply(names, function(name) model$tallies[model$tallies$condition == name, ])
  imbalance <- model$imbalance(colMeans(groups[[1]]$covariates) - colMeans(groups[[2]]$covariates)) / 2
  side <- function(group, log_factor) {
    rates <- group$total / group$exposure * exp(log_factor)
    mean_of(group$covariates, 1 / group$trials, model$covariance, imbalance)(if (is_count) rates else log(rates))
  }
  contrast <- function(log_ratio) {
    a <- side(groups[[1]], 0)
    b <- side(groups[[2]], log_ratio)
    variance <- a$variance + b$variance
    list(value = a$value - b$value, variance = variance, df = variance^2 / (a$variance^2 / a$df + b$variance^2 / b$df))
  }
  pooled <- lapply(groups, function(group) lapply(group[c("total", "exposure")], sum))
  list(contrast = contrast, a = pooled[[1]], b = pooled[[2]], is_capped = FALSE)
}

# The test of two conditions, or NULL if they have none.
test_of <- function(names, rows, model, is_count) {
  a <- model$tallies[model$tallies$condition == names[1], ]
  b <- model$tallies[model$tallies$condition == names[2], ]
  both <- intersect(a$participant, b$participant)
  alone <- min(nrow(a), nrow(b)) - length(both)
  rows <- rows[rows$condition %in% names, ]
  test <- if (length(both) >= max(5, alone)) {
    paired_test(model, a[match(both, a$participant), ], b[match(both, b$participant), ], is_count)
  } else if (alone >= 3) {
    welch_test(rows[!rows$participant %in% both, ], names, is_count)
  }
  if (is.null(test) || all(rows$is_censored)) return(NULL)
  test$totals <- c(sum(test$a$total), sum(test$b$total))
  has_few <- is_count && min(test$totals) < 10
  variance <- test$contrast(0)$variance
  if (is.na(variance) || all(test$totals == 0) || (variance < 1e-18 && !has_few)) return(NULL)
  test$names <- names
  test$p <- function(log_ratio, max_variance = Inf) {
    tails <- with(test$contrast(log_ratio), pt(c(1, -1) * value / sqrt(min(variance, max_variance)), df))
    if (has_few) {
      share <- plogis(log(test$a$exposure / test$b$exposure) + log_ratio)
      total <- test$a$total + test$b$total
      z <- sum(test$a$total - share * total) / sqrt(sum(total * share * (1 - share)))
      tails <- pmax(tails, pnorm(c(z, -z)), na.rm = TRUE)
    }
    min(1, 2 * tails)
  }
  test
}

# The ratio at which the mean contrast is zero, and those around it that `level` does not reject.
ratio_and_interval <- function(test, level) {
  farthest <- 12
  root <- function(f, ends) uniroot(f, sort(ends), tol = 1e-10)$root
  estimate <- if (any(test$totals == 0)) {
    farthest * sign(test$totals[1] - test$totals[2])
  } else {
    root(function(at) test$contrast(at)$value, c(-farthest, farthest))
  }
  # Scatter that comes only from supposing a far-off ratio must not save that ratio.
  information <- function(at) count_information(test$a, test$b, at)
  dispersion <- function(at) test$contrast(at)$variance / information(at)
  cap <- function(at) if (test$is_capped) max(dispersion(0), 2 * dispersion(estimate)) * information(at) else Inf
  excess <- function(at) test$p(at, cap(at)) - level
  end <- function(direction) {
    faces_one <- estimate * direction < 0
    if (faces_one && excess(0) < 0) return(root(excess, c(estimate, 0)))
    kept <- if (faces_one) 0 else estimate
    while (kept * direction < farthest) {
      if (excess(kept + 0.1 * direction) < 0) return(root(excess, kept + c(0, 0.1 * direction)))
      kept <- kept + 0.1 * direction
    }
    kept
  }
  logs <- c(ratio = estimate, ci95_low = end(-1), ci95_high = end(1))
  as.list(exp(ifelse(abs(logs) < farthest, logs, logs * Inf)))
}

findings_of <- function(measure, values) {
  rows <- cbind(trials, value = values, is_censored = measure == "completion_time_s" & trials$outcome == "timeout")
  rows <- droplevels(rows[!is.na(values), ])
  if (nlevels(rows$condition) < 2 || all(rows$value == 0)) return(NULL)
  is_count <- measure == "collisions"
  model <- tallies_of(rows, rows$participant, is_count)
  pairs <- combn(levels(rows$condition), 2, simplify = FALSE)
  tests <- Filter(Negate(is.null), lapply(pairs, test_of, rows, model, is_count))
  p <- vapply(tests, function(test) test$p(0), 0)
  adjusted <- p.adjust(p, "holm")
  earlier_steps <- pmin(rank(p, ties.method = "first") - 1, sum(adjusted < 0.05))
  finding <- function(test, p_adjusted, level) data.frame(
    measure, first = test$names[1], second = test$names[2], ratio_and_interval(test, level), p_adjusted
  )
  do.call(rbind, Map(finding, tests, adjusted, 0.05 / (length(p) - earlier_steps)))
}

times <- trials$completion_time_s
times[is.na(times) & trials$outcome == "timeout"] <- max(times, na.rm = TRUE)
findings <- rbind(
  findings_of("collisions", trials$collisions),
  findings_of("completion_time_s", times),
  findings_of("path_deviation_mean_m", pmax(trials$path_deviation_mean_m, 0.01))
)

# The paper's mixed models, which are too ready to find differences.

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
  rows <- rows[!is.na(rows$completion_time_s) | rows$outcome == "timeout", ]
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
results <- c(list(findings = findings), models(trials))
results$completion_time_censored_s <- censored_time(trials)
if (last > min(trials$repetition)) results$last_repetition <- models(trials[trials$repetition == last, ])
cat(jsonlite::toJSON(results, auto_unbox = TRUE, pretty = TRUE, digits = NA, na = "null"), "\n")
