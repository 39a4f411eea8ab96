import { DrizzleQueryError } from "drizzle-orm";
import type { ErrorRequestHandler } from "express";
import { z } from "zod";

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    cause?: unknown,
  ) {
    super(message, { cause });
  }
}

/** Logs classes and codes only: error messages quote query parameters, bodies and model output. */
export function logFailure(what: string, error: unknown): void {
  const causes: string[] = [];
  for (let link = error; link instanceof Error; link = link.cause) {
    const { code, status } = link as { code?: string; status?: number };
    causes.push(`${link.constructor.name} ${code ?? status ?? ""}`.trim());
  }
  console.error(`${what}: ${causes.join(" <- ")}`);
}

function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof z.ZodError) return new HttpError(400, z.prettifyError(error));
  if (error instanceof DrizzleQueryError) return new HttpError(503, "the database failed");
  // Express marks an unreadable body or path with a status of its own.
  const status = error instanceof Error && "status" in error ? Number(error.status) : 500;
  if (status >= 400 && status < 500) return new HttpError(status, status === 413 ? "too large" : "malformed request");
  return new HttpError(500, "internal error");
}

export const sendError: ErrorRequestHandler = (error, request, response, _next) => {
  const { status, message } = toHttpError(error);
  if (status >= 500) logFailure(`${request.method} ${request.route?.path ?? ""}: ${message}`, error);
  if (status === 401) response.set("WWW-Authenticate", "Bearer");
  response.status(status).json({ error: message });
};
