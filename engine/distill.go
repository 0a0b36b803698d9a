package engine

// DistillMark starts every prompt for distilling. A client may save such a call as a conversation, which is known by this.
const DistillMark = "[thinklog distill]"
