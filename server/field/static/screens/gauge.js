// A reading of the site's own rain gauge.

import { el } from "../parts/dom.js";
import { Incomplete, recordForm } from "../parts/form.js";
import { field, inches, tick } from "../parts/inputs.js";
import { localText, stampOf } from "../parts/times.js";
import { momentOf } from "../store/model.js";

function lastRead(site) {
  const last = site.of("gauge_reading").at(-1);
  return last && momentOf(last.record);
}

export function sinceField(form, site) {
  form.values.since ??= lastRead(site) && localText(lastRead(site));
  return field(form, form.values, "since", "When it was last emptied", { type: "datetime-local" });
}

export function gaugeReading(values, make, site) {
  // The field has no seconds, and without them this reading would overlap the last.
  const unchanged = lastRead(site) && values.since === localText(lastRead(site));
  const since = unchanged ? lastRead(site) : new Date(values.since);
  const record = make("gauge_reading", {
    inches: Number(values.inches),
    frozen: values.frozen || undefined,
  });
  if (!(since < new Date(record.at))) {
    throw new Incomplete("Say when the gauge was last emptied. It must be before this reading.");
  }
  record.body.since = stampOf(since);
  return record;
}

export function gauge(context) {
  return recordForm(context, {
    title: "Gauge reading",
    fields: (form) =>
      el(
        "section.card",
        {},
        field(form, form.values, "inches", "Inches in the gauge", { ...inches, required: true }),
        sinceField(form, context.site),
        tick(form, form.values, "frozen", "It is melted snow or ice"),
      ),
    build: (values, make) => [gaugeReading(values, make, context.site)],
  });
}
