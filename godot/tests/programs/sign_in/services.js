// A real OpenID Connect provider, and a mock of Supabase, on one free port of the loopback address.
// GET /control?... changes how they behave, and gives their counts. Every player is Ada until it is given a name.
import { createHash, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const facts = { refreshes: 0, revocations: 0 };
const life = Number(process.argv[2]);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const game = {
  client_id: "game",
  application_type: "native",
  token_endpoint_auth_method: "none",
  grant_types: ["authorization_code", "refresh_token"],
  redirect_uris: ["http://127.0.0.1/callback", "org.example.game:/callback"],
};

const provider = new Provider(issuer, {
  clients: [
    game,
    { ...game, client_id: "secretive", client_secret: "a+b &c", token_endpoint_auth_method: "client_secret_post" },
  ],
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  claims: { profile: ["name"] },
  conformIdTokenClaims: false,
  features: { devInteractions: { enabled: false }, revocation: { enabled: true } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, name: sub === "7" ? "Ada" : sub }) }),
  ttl: { AccessToken: life, IdToken: life, RefreshToken: 600, Grant: 600, Interaction: 600, Session: 600 },
});
provider.on("refresh_token.consumed", () => facts.refreshes++);
provider.on("grant.revoked", () => facts.revocations++);

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const accountId = facts.name ?? "7";
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const consent = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, facts.refuse ? { error: "access_denied" } : consent);
}

let flow = {};

async function supabase(request, path, query) {
  if (request.headers.apikey !== "game") return [401, {}];
  if (path === "settings") return [200, { external: { discord: true, github: false } }];
  if (path === "logout") return [200, { count: ++facts.revocations }];
  const body = await json(request);
  const hash = createHash("sha256")
    .update(body.code_verifier ?? "")
    .digest("base64url");
  const isRefresh = query.grant_type === "refresh_token";
  const isRight = isRefresh
    ? body.refresh_token === flow.refresh
    : body.auth_code === flow.code && hash === flow.challenge;
  if (!isRight || facts.refuse) return [400, { error_code: "bad_grant" }];
  facts.refreshes += isRefresh;
  flow = { refresh: randomUUID() };
  const claims = Buffer.from(JSON.stringify({ sub: "7", jti: randomUUID(), user_metadata: { name: "Åse" } }));
  return [
    200,
    { access_token: `e30.${claims.toString("base64url")}.mock`, expires_in: life, refresh_token: flow.refresh },
  ];
}

// The test's end of the pipe closes if it dies.
process.stdin.resume().on("end", () => process.exit());

const provide = provider.callback();
server.on("request", async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, issuer);
  const query = Object.fromEntries(searchParams);
  const reply = ([status, body]) => response.writeHead(status).end(JSON.stringify(body));
  if (pathname === "/control") return reply([200, Object.assign(facts, query)]);
  if (facts.down) return reply([503, { count: ++facts.down }]);
  if (pathname.startsWith("/interaction/")) return interact(request, response);
  if (!pathname.startsWith("/auth/v1/")) return provide(request, response);
  if (pathname !== "/auth/v1/authorize") return reply(await supabase(request, pathname.slice(9), query));
  flow = { code: randomUUID(), challenge: query.provider === "discord" && query.code_challenge };
  const target = new URL(query.redirect_to);
  target.searchParams.set("code", flow.code);
  return response.writeHead(302, { location: target.href }).end();
});
console.log(`listening at ${issuer}/`);
