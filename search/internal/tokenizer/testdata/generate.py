"""Writes the made-up tokenizers in this folder, and the ids that the reference gives for texts.json.

Run it in this folder, with the packages tokenizers, transformers, sentencepiece and protobuf.
"""

import json
import tempfile
from pathlib import Path

import sentencepiece
from sentencepiece import sentencepiece_model_pb2
from tokenizers import AddedToken, Regex, Tokenizer, models, trainers
from tokenizers import normalizers as norm, pre_tokenizers as pre, processors as post
from transformers import AutoTokenizer

TEXTS = [
    "", " ", "the cat sat on the mat", "The cats are unthinking.", "  the   cat \t\n sat\r\n\n ",
    "it's 'the' cat'll I'M 12 123 1½", "if (a[1] != b) { cat += $2; }",
    "café cafe\u0301 CAFÉ İn Straße ΟΣ", "猫が the猫cat 한", "😀 👍🏽 a\u200db",
    "a\x00b\x07 c\u00a0a\u0085t\ufffd\u3000the\u00ad", "ﬁne ｔｈｅ ｔ\u0301 e\u0301\u0301\u0301",
    "[CLS] the[SEP]cat [MASK] [mask] [SE", "<s> the</s>cat  <mask>  sat <unk><pad> <s",
    "Thinklog thinklogs THINKLOG <new>  cat", "▁the ▁▁cat ##s Ġ", "qqq aqqa q q", "aaaaaaa ababab", "a" * 21,
]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_ids(folder, encode):
    write(Path(folder, "ids.json"), "[\n" + ",\n".join(json.dumps(encode(t), separators=",:") for t in TEXTS) + "\n]\n")


def write_tokenizer(folder, model, normalizer, splitter, wrapper, special):
    t = Tokenizer(model)
    t.normalizer, t.pre_tokenizer, t.post_processor = normalizer, splitter, wrapper
    t.add_special_tokens(special)
    t.add_tokens([AddedToken("Thinklog", normalized=True), AddedToken("<new>", normalized=False, rstrip=True)])
    write(Path(folder, "tokenizer.json"), t.to_str() + "\n")
    write_ids(folder, lambda text: t.encode(text).ids)


def write_files(folder, files):
    for name, content in files.items():
        write(Path(folder, name), content if isinstance(content, str) else json.dumps(content, ensure_ascii=False) + "\n")
    write_ids(folder, AutoTokenizer.from_pretrained(folder).encode)


def charsmap(rules):
    with tempfile.NamedTemporaryFile("w") as tsv:
        for rule in rules.items():
            print("\t".join(" ".join(f"{ord(c):X}" for c in side) for side in rule), file=tsv, flush=True)
        proto = sentencepiece.SentencePieceNormalizer(rule_tsv=tsv.name).serialized_model_proto()
    return sentencepiece_model_pb2.ModelProto.FromString(proto).normalizer_spec.precompiled_charsmap


def word_piece():
    words = """[PAD] [UNK] [CLS] [SEP] [MASK] the The cat sat on mat are un ##think ##ing ##s think ##log cafe café in
        a b c s t it ll i m ab ##a ##aa ##b ##ab 1 ##2 ##3 fine 猫 か が οσ ' . ( ) [ ] = + $ < > #""".split()
    model = models.WordPiece({w: i for i, w in enumerate(words)}, unk_token="[UNK]", max_input_chars_per_word=20)
    template = post.TemplateProcessing("[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)])
    write_tokenizer("wordpiece", model, norm.BertNormalizer(), pre.BertPreTokenizer(), template, words[:5])
    steps = norm.Sequence([norm.NFKD(), norm.StripAccents(), norm.Lowercase(), norm.Replace("'", '.'), norm.Strip()])
    write_tokenizer("wordpiece-steps", model, steps, pre.WhitespaceSplit(), post.BertProcessing(("[SEP]", 3), ("[CLS]", 2)), words[:5])
    vocabulary = "\n".join(words) + "\n"
    write_files("vocab-txt", {"vocab.txt": vocabulary, "added_tokens.json": {"thinklog": len(words)},
                              "tokenizer_config.json": {"tokenizer_class": "BertTokenizer"}})
    write_files("vocab-txt-cased", {"vocab.txt": vocabulary, "tokenizer_config.json": {
        "tokenizer_class": "BertTokenizer", "do_lower_case": False, "tokenize_chinese_chars": False,
        "added_tokens_decoder": {len(words): {"content": "<new>", "rstrip": True, "normalized": False}}}})


def bpe():
    t = Tokenizer(models.BPE())
    t.pre_tokenizer = pre.ByteLevel(add_prefix_space=False)
    t.train_from_iterator(TEXTS, trainers.BpeTrainer(vocab_size=190, special_tokens=SPECIAL + ["<mask>"], show_progress=False))
    special = SPECIAL + [AddedToken("<mask>", lstrip=True)]
    wrapper = post.RobertaProcessing(("</s>", 2), ("<s>", 0))
    write_tokenizer("bpe", t.model, None, pre.ByteLevel(add_prefix_space=False), wrapper, special)
    write_tokenizer("bpe-prefix", t.model, norm.NFC(), pre.ByteLevel(), post.Sequence([post.ByteLevel(), wrapper]), special)
    model = json.loads(t.to_str())["model"]
    # RoBERTa's own mask token has lstrip, which transformers 5 no longer assumes.
    mask = {"__type": "AddedToken", "content": "<mask>", "lstrip": True, "normalized": False}
    write_files("vocab-json", {
        "vocab.json": model["vocab"], "merges.txt": "#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in model["merges"]),
        "tokenizer_config.json": {"tokenizer_class": "RobertaTokenizer", "mask_token": mask}})


def unigram():
    pieces = "▁ ▁the ▁cat ▁c at ▁sat ▁on ▁mat un think ing log s a aa aaa ab b ba c t h e é ▁caf fi ne i n 猫 ' . 1 12 23 3".split()
    scores = [(p, 0.0) for p in SPECIAL] + [(p, -2 - i * 7 % 5 * 1.1) for i, p in enumerate(pieces)]
    model = models.Unigram(scores, unk_id=3)
    chars = norm.Precompiled(charsmap({"ﬁ": "fi", "ｔ": "t", "ｈ": "h", "ｅ": "e", "e\u0301": "é", "\x07": "",
                                       "\t": " ", "\n": " ", "\r": " ", "\u00a0": " ", "\u3000": " "}))
    special = SPECIAL + [AddedToken("<mask>", lstrip=True)]
    template = post.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    steps = norm.Sequence([chars, norm.Replace(Regex(" {2,}"), " ")])
    write_tokenizer("unigram", model, steps, pre.Metaspace(), template, special)
    steps = norm.Sequence([chars, norm.Strip(left=False), norm.Replace(Regex(" {2,}"), "▁")])
    write_tokenizer("unigram-strip", model, steps, pre.Metaspace(split=False), template, special)
    write_tokenizer("unigram-words", model, norm.NFKC(), pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace()]), template, special)


write(Path("texts.json"), json.dumps(TEXTS, indent=0) + "\n")
word_piece()
bpe()
unigram()
