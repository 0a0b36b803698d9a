package clients

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// In the texts of an editCase, CMD and ARGS stand for the values that setup writes.
type editCase struct{ name, client, before, added, removed, err string }

func editCases() []editCase {
	return []editCase{
		{name: "compact", client: "claude-code", before: `{"a":1.0}`,
			added: `{"a":1.0,"mcpServers":{"thinklog":{"command":CMD,"args":["serve","--home","/data"]}}}`, removed: `{"a":1.0}`},
		{name: "user's keys and flags", client: "cursor",
			before:  `{"mcpServers": {"thinklog": {"command": "old", "args": ["serve", /* mine */ "--home=/old", "--project", "app"], "env": {"A": "b"}}, "z": 1}}`,
			added:   `{"mcpServers": {"thinklog": {"command": CMD, "args": ["serve", /* mine */ "--home=/data", "--project", "app"], "env": {"A": "b"}}, "z": 1}}`,
			removed: `{"mcpServers": { "z": 1}}`},
		{name: "launcher", client: "gemini",
			before: `{"mcpServers": {"thinklog": {"command": "go", "args": ["run", "-race", "-v", ".", "serve", "--no-related"]}}}`,
			added:  `{"mcpServers": {"thinklog": {"command": CMD, "args": ["serve", "--no-related", "--home", "/data"]}}}`, removed: `{}`},
		{name: "comments around the entry", client: "gemini",
			before:  "{\"mcpServers\": {\n \"a\": 1, // on a\n // above\n \"thinklog\": {\"command\": CMD, \"args\": ARGS}\n // below\n}} // end",
			removed: "{\"mcpServers\": {\n \"a\": 1 // on a\n // above\n // below\n}} // end"},
		{name: "duplicates", client: "gemini",
			before: `{"mcpServers": {"thinklog": {}, "thinklog": {"command": "old", "args": ARGS}}}`,
			added:  `{"mcpServers": {"thinklog": {}, "thinklog": {"command": CMD, "args": ARGS}}}`, removed: `{}`},
		{name: "null", client: "gemini", before: `{"mcpServers":null}`,
			added: `{"mcpServers":{"thinklog":{"command":CMD,"args":["serve","--home","/data"]}}}`, removed: `{}`},
		{name: "version 2", client: "opencode", before: `{"mcp":{"servers":{}}}`,
			added:   `{"mcp":{"servers":{"thinklog":{"type":"local","command":[CMD,"serve","--home","/data"],"disabled":false}}}}`,
			removed: `{"mcp":{"servers":{}}}`},
		{name: "list of servers", client: "gemini", before: `{"mcpServers": []}`, err: "mcpServers is not an object"},
		{name: "list", client: "gemini", before: `[]`, err: "JSON object"},
		{name: "UTF-16", client: "gemini", before: "\xff\xfe{\x00}\x00", err: "UTF-16"},
		{name: "remote", client: "gemini", before: `{"mcpServers": {"thinklog": {"url": "http://localhost/mcp"}}}`, err: "--remove"},

		{name: "table", client: "codex",
			before:  "a = nan\n\n[mcp_servers.\"thinklog\"] # ours\ncommand = 'old' # c\nargs = [\n  'serve', # s\n  '--no-related',\n]\n\n# on b\n[b]\n[mcp_servers.thinklog.env]\nA = 'b'\n",
			added:   "a = nan\n\n[mcp_servers.\"thinklog\"] # ours\ncommand = CMD # c\nargs = [\n  'serve', # s\n  '--no-related', \"--home\", \"/data\",\n]\n\n# on b\n[b]\n[mcp_servers.thinklog.env]\nA = 'b'\n",
			removed: "a = nan\n\n# on b\n[b]\n"},
		{name: "sub-table only", client: "codex", before: "[mcp_servers.thinklog.env]\nA = 'b'",
			added: "[mcp_servers.thinklog.env]\nA = 'b'\n\n[mcp_servers.thinklog]\ncommand = CMD\nargs = ARGS\n"},
		{name: "dotted", client: "codex", before: "[mcp_servers]\n  thinklog.command = 'old'\n  b.command = 'b'\n",
			added:   "[mcp_servers]\n  thinklog.command = CMD\n  thinklog.args = ARGS\n  b.command = 'b'\n",
			removed: "[mcp_servers]\n  b.command = 'b'\n"},
		{name: "inline entry", client: "codex", before: "mcp_servers.thinklog = { command = 'old', env = { A = 'b' } }\n",
			added: "mcp_servers.thinklog = { command = CMD, env = { A = 'b' }, args = ARGS }\n"},
		{name: "inline servers", client: "codex", before: "mcp_servers = { b = { command = 'b' } }\n",
			added:   "mcp_servers = { b = { command = 'b' }, thinklog.command = CMD, thinklog.args = ARGS }\n",
			removed: "mcp_servers = { b = { command = 'b' } }\n"},
		{name: "empty inline servers", client: "codex", before: "mcp_servers = {}\n",
			added: "mcp_servers = { thinklog.command = CMD, thinklog.args = ARGS }\n", removed: "mcp_servers = {}\n"},
		{name: "header inside a string", client: "codex", before: "a = '''\n[mcp_servers.thinklog]\n'''\n",
			added:   "a = '''\n[mcp_servers.thinklog]\n'''\n\n[mcp_servers.thinklog]\ncommand = CMD\nargs = ARGS\n",
			removed: "a = '''\n[mcp_servers.thinklog]\n'''\n"},
		{name: "array of tables", client: "codex", before: "[[mcp_servers]]\n", err: "mcp_servers is not a table"},
	}
}

func expandCase(text string) string {
	return strings.NewReplacer("CMD", `"/bin/thinklog"`, "ARGS", `["serve", "--home", "/data"]`).Replace(text)
}

func changeFor(t *testing.T, name string) change {
	c := allClients()[slices.Index(Names(), name)]
	return entryChange(c, c.file(Env{UserHome: t.TempDir()}), target{"/bin/thinklog", "/data"})
}

func TestEdits(t *testing.T) {
	for _, tt := range editCases() {
		t.Run(tt.client+"/"+tt.name, func(t *testing.T) {
			ch := changeFor(t, tt.client)
			added, err := ch.add([]byte(expandCase(tt.before)))
			if tt.err != "" {
				if err == nil || !strings.Contains(err.Error(), tt.err) {
					t.Errorf("got error %v, want %q", err, tt.err)
				}
				return
			}
			if tt.added == "" {
				tt.added = tt.before
			}
			if want := expandCase(tt.added); err != nil || string(added) != want {
				t.Fatalf("error %v; got\n%s\nwant\n%s", err, added, want)
			}
			if removed, err := ch.remove(added); err != nil || string(removed) != tt.removed {
				t.Errorf("error %v; after removal got\n%s\nwant\n%s", err, removed, tt.removed)
			}
		})
	}
}

func TestTOMLRefusesSideEffects(t *testing.T) {
	d, err := parseTOML([]byte("a = 1\nb = 2\n"))
	if err != nil {
		t.Fatal(err)
	}
	if d.accept([]byte("a = 3\nb = 3\n"), []string{"a"}) == nil {
		t.Error("an edit of a was allowed to change b")
	}
}

func FuzzEdit(f *testing.F) {
	for _, tt := range editCases() {
		f.Add([]byte(expandCase(tt.before)), tt.client == "codex")
	}
	f.Fuzz(func(t *testing.T, before []byte, toml bool) {
		ch := changeFor(t, "vscode")
		if toml {
			ch = changeFor(t, "codex")
		}
		added, err := ch.add(before)
		if err != nil {
			if strings.Contains(err.Error(), "would break") {
				t.Fatal(err)
			}
			return
		}
		if again, err := ch.add(added); err != nil || !bytes.Equal(again, added) {
			t.Fatalf("a second run made %q of %q: %v", again, added, err)
		}
		removed, err := ch.remove(added)
		if err != nil {
			t.Fatalf("cannot remove from %q: %v", added, err)
		}
		if !toml && json.Valid(before) && (!json.Valid(added) || !json.Valid(removed)) {
			t.Errorf("strict JSON became %q, then %q", added, removed)
		}
	})
}

func TestStaleEntriesAreMended(t *testing.T) {
	for name, tt := range map[string]struct{ variable, file, old, want string }{
		"cline": {
			"CLINE_DIR", "moved/data/settings/cline_mcp_settings.json",
			`{"mcpServers":{"thinklog":{"transport":{"type":"stdio","command":"/old","args":["serve"]}}}}`,
			`{"mcpServers":{"thinklog":{"transport":{"type":"stdio","command":"/bin/thinklog","args":["serve","--home","/data"]}}}}`,
		},
		"vscode": {
			"XDG_CONFIG_HOME", "moved/Code/User/mcp.json",
			`{"servers":{"thinklog":{"type":"stdio","command":"/old","args":["serve","--project","${workspaceFolder}"]}}}`,
			`{"servers":{"thinklog":{"type":"stdio","command":"/bin/thinklog","args":["serve","--home","/data"]}}}`,
		},
	} {
		m := newMachine(t)
		m.vars[tt.variable] = m.path("moved")
		write(t, m.path(tt.file), tt.old)
		if m.mustSetup(name); read(t, m.path(tt.file)) != tt.want {
			t.Errorf("%s: %s", name, read(t, m.path(tt.file)))
		}
	}
}
