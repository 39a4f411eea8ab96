import { fileURLToPath } from "node:url";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate } from "drizzle-orm/node-postgres/migrator";
import { pool } from "./db.js";

const client = await pool.connect();
try {
  // Drizzle's migrator takes no lock. This one is held until the connection closes.
  await client.query("select pg_advisory_lock(hashtext('drizzle migrations'))");
  await migrate(drizzle(client), { migrationsFolder: fileURLToPath(new URL("../drizzle", import.meta.url)) });
} finally {
  client.release();
  await pool.end();
}
