package document

import (
	"strings"
	"sync"

	"github.com/thinklog/thinklog/store/lazy"
)

// The labels of a record's properties, in English and in the languages in which records are most often written.
var (
	statusLabel = lazy.Regexp(`^(?:(?:current|final|decision|adr|rfc|kep|document|proposal|approval) )?` +
		`(?:status|statut|stato|estado|estatus|situação|статус|состояние|стан|状态|狀態|状態|ステータス|상태|durum|tila|stav|állapot|trạng thái)` +
		`(?: (?:history|log|and date|date|actuel|actual|status))?$`)
	// vagueLabel matches a label whose value may be the record's status, or may describe something else.
	vagueLabel = lazy.Regexp(`\b(?:status|state|stage|lifecycle|resolution|disposition|verdict|zustand)$|^status (?:of|du|de)\b|^(?:état|etat)$`)
	dateLabel  = lazy.Regexp(`^(?:(?:decision|start|creation|adr) )?(?:date|datum|fecha|data|дата|日期|日付|날짜|tarih)(?: (?:created|decided|of decision))?$|^(?:created|decided)(?: on| at)?$`)
	// otherLabel matches the labels that often have a short value which is no status.
	otherLabel = lazy.Regexp(`\b(?:aut(?:h|e)?[ou]+r|decid|décid|deciso|entscheid|decision|owner|review|approver|consult|inform|stakeholder|participant|people|team|by$|` +
		`tag|title|scope|categor|ticket|issue|story|link|relat|refer|context|consequence|option|alternative|summary|note|what|why)|автор|作者`)
)

// statusWords has the words for each status. An underscore joins the words of a phrase.
var statusWords = map[string]string{
	Accepted: `accepted approved adopted decided agreed ratified implemented implementable active final done complete completed in_effect in_force amended
		accepté acceptée approuvé approuvée adopté adoptée akzeptiert angenommen beschlossen entschieden genehmigt aceptado aceptada aprobado aprobada
		aceito aceita aprovado aprovada accettato accettata approvato approvata geaccepteerd zaakceptowany zaakceptowana przyjęty
		принято принят принята 已接受 接受 已采纳 采纳 已批准 已通过 承認 承認済み 採用 採択 승인됨 채택됨`,
	Proposed: `proposed proposal draft provisional pending open hold review discussion comment consideration progress wip tbd rfc postponed deferred not_yet
		proposé proposée brouillon vorgeschlagen entwurf propuesto propuesta borrador proposto proposta voorgesteld
		предложено черновик 提议 提案 提案中 草案 草稿 제안됨`,
	Rejected: `rejected declined refused denied
		rejeté rejetée refusé refusée abgelehnt verworfen rechazado rechazada rejeitado rejeitada rifiutato rifiutata respinto afgewezen odrzucony odrzucona
		отклонено отклонён отклонен отклонена 已拒绝 拒绝 已否决 却下 不採用 거부됨`,
	Deprecated: `deprecated obsolete obsoleted outdated withdrawn abandoned retired reverted reversed revoked rescinded retracted overturned overruled undone
		cancelled canceled dropped discontinued expired suspended inactive rolled_back no_longer never_implemented
		obsolète déprécié dépréciée abandonné abandonnée annulé annulée veraltet zurückgezogen obsoleto obsoleta устарело отменено 已废弃 已弃用 废弃 廃止 非推奨 폐기됨`,
	Superseded: `superseded superceded replaced
		remplacé remplacée ersetzt abgelöst reemplazado reemplazada sustituido substituído sostituito vervangen заменено 已取代 已替代 대체됨`,
}

var statusOfWord = sync.OnceValue(func() map[string]string {
	index := map[string]string{}
	for status, words := range statusWords {
		for word := range strings.FieldsSeq(words) {
			index[word] = status
		}
	}
	return index
})

// leadingStatus returns the status that the words start with, or "", and the words after it.
func leadingStatus(words []string) (status string, rest []string) {
	for n := min(len(words), 2); n > 0; n-- {
		status = statusOfWord()[strings.Join(words[:n], "_")]
		if status != "" {
			return status, words[n:]
		}
	}
	return "", words
}
