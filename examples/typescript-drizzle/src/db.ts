import { sql, type SQLWrapper } from "drizzle-orm";
import { drizzle, type NodePgQueryResultHKT } from "drizzle-orm/node-postgres";
import type { PgDatabase } from "drizzle-orm/pg-core";
import pg from "pg";
import { HttpError, logFailure } from "./errors.js";

export type Queryable = PgDatabase<NodePgQueryResultHKT>;

if (!process.env.DATABASE_URL) throw new Error("DATABASE_URL is not set");

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, connectionTimeoutMillis: 10_000 });

// An unheard "error" event ends the process, and the pool listens only to its idle clients.
pool.on("connect", (client) => client.on("error", (error) => logFailure("database connection lost", error)));
pool.on("error", () => {});

export const db = drizzle(pool);

/** Like `db.transaction`, which never returns its client to the pool when BEGIN fails. */
export async function transaction<T>(work: (tx: Queryable) => Promise<T>): Promise<T> {
  const client = await pool.connect().catch((error: unknown) => {
    throw new HttpError(503, "the database failed", error);
  });
  try {
    return await drizzle(client).transaction(work);
  } finally {
    client.release();
  }
}

export const rfc3339 = (instant: SQLWrapper) =>
  sql<string>`to_char(${instant} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')`;
