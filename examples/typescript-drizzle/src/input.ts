import { z } from "zod";
import { isBlank, storable } from "./text.js";

const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === "" ? undefined : value), schema.optional());

const count = (max: number) =>
  z.string().regex(/^\d+$/, "must be a non-negative integer").transform(Number).pipe(z.number().max(max));

const text = z.string().refine((value) => storable(value) === value, "must hold no NUL or lone surrogate");

const instant = z
  .string()
  .toUpperCase()
  .pipe(z.iso.datetime({ offset: true }))
  .refine((value) => !/^0000|[+-](1[6-9]|2\d):\d\d$/.test(value), "is outside the years and offsets of Postgres")
  // Postgres would round a seventh digit up, past a row that is in fact later.
  .transform((value) => value.replace(/(\.\d{6})\d+/, "$1"));

export const id = z.guid();
export const idempotencyKey = optional(z.string().max(255));

export const sessionBody = z.object({ title: text.max(1000).nullish() }).default({});
export const messageBody = z.object({ content: text.refine((value) => !isBlank(value), "must not be blank") });

export const historyQuery = z.object({
  maxMessages: optional(count(1000)),
  tokenBudget: optional(count(Number.MAX_SAFE_INTEGER)),
});
export const recentQuery = z.object({
  excludeConversationId: optional(id),
  sinceDate: optional(instant),
  limit: optional(count(100)),
});
