package git

import "testing"

func TestWhichMessagesHaveABody(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"Fix it":                           false,
		"Fix it, in a subject\nthat wraps": false,
		"Fix it\n\nCloses #12, #13\nLink: https://example.com/1\nSuggested-by: A Bot <bot@example.com>":     false,
		"Fix it\n\nFixes: 54a4f0239f2e (\"Break it\")\nChange-Id: I12\n(cherry picked from commit 54a4f02)": false,
		"Fix it\r\n\r\nSigned-off-by: A Bot <bot@example.com>\r\n":                                          false,
		"Merge branch 'a'\n\n# Conflicts:\n#\tpay.py":                                                       false,
		"Fix it\n\nReason: performance":                                                                     true,
		"Fix it\n\nTimeout: 30s":                                                                            true,
		"Fix it\n\nJira: SHOP-12, SHOP-13\nBug: 12345":                                                      false,
		"Fix it\n\nTrade-off: it is slower.":                                                                true,
		"Fix it\n\nFixes the crash on start.":                                                               true,
		"Fix it\n\nNote: 网关会丢弃第三次请求":                                                                        true,
		"修复\n\n网关会丢弃第三次请求\n\n🤖 Generated with [a tool](https://example.com)":                                true,
	} {
		if got := parseMessage("hash 1 author\n" + text).HasBody(); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
