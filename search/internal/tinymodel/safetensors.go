package tinymodel

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// safetensors returns the content of model.safetensors.
func safetensors(tensors map[string]Tensor, o Options) ([]byte, error) {
	le := binary.LittleEndian
	var put func([]byte, float32) []byte
	switch o.DType {
	case "F32":
		put = func(b []byte, v float32) []byte { return le.AppendUint32(b, math.Float32bits(v)) }
	case "BF16":
		put = func(b []byte, v float32) []byte { return le.AppendUint16(b, uint16((math.Float32bits(v)+1<<15)>>16)) }
	case "F16":
		put = func(b []byte, v float32) []byte { return le.AppendUint16(b, float16Bits(v)) }
	default:
		return nil, fmt.Errorf("unknown tensor type %q", o.DType)
	}
	oldNames := strings.NewReplacer("LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta")

	index := object{"__metadata__": object{"format": "pt"}}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t, start := tensors[name], len(data)
		for _, v := range t.Values {
			data = put(data, v)
		}
		if o.GammaBeta {
			name = oldNames.Replace(name)
		}
		index[o.Prefix+name] = object{"dtype": o.DType, "shape": t.Shape, "data_offsets": []int{start, len(data)}}
	}
	header, err := json.Marshal(index)
	if err != nil {
		return nil, fmt.Errorf("encode the list of tensors: %w", err)
	}
	return slices.Concat(le.AppendUint64(nil, uint64(len(header))), header, data), nil
}

// float16Bits rounds v, which must be within the range of a half-precision number.
func float16Bits(v float32) uint16 {
	// Scaling by 2^-112 turns the exponent's bias of 127 into 15, for subnormal results too.
	bits := math.Float32bits(v * 0x1p-112)
	return uint16(bits>>16)&0x8000 | uint16((bits+1<<12)>>13)&0x7fff
}
