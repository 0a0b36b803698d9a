package model

import (
	"maps"

	"github.com/thinklog/thinklog/search/internal/hub"
)

// pinned returns the model that a short name or its name on the hub stands for, if that is one of the two that thinklog vouches for.
func pinned(name string) (hub.Repo, bool) {
	english := hub.Repo{
		Name: "ibm-granite/granite-embedding-30m-english", Revision: "9b5b096411652ec1189c68fcfb90d0a82c5b45af",
		SHA256: map[string]string{
			"config.json":       "875a866ab8bd1bdf0aa304977ce49c03c97323546ea67cb24110c00214cff984",
			"tokenizer.json":    "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
			"model.safetensors": "3b1fcdc9c5eb954f603bc386474e321505ff29c6c67f21e3aa8db3d2d1a533cf",
		},
	}
	multilingual := hub.Repo{
		Name: "ibm-granite/granite-embedding-107m-multilingual", Revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
		SHA256: map[string]string{
			"config.json":       "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf",
			"tokenizer.json":    "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
			"model.safetensors": "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
		},
	}
	inBoth := map[string]string{
		"modules.json":              "21ddb3037a55ebf4549eb5c1dc44c3f28f10b56ec7f1335c92fd90e5b30d88ac",
		"sentence_bert_config.json": "ed20daeb5b882c3e1f116ce7b3d53e6643d11063aa9baaa31f5ae91770cfad8f",
		"1_Pooling/config.json":     "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca",
	}
	maps.Copy(english.SHA256, inBoth)
	maps.Copy(multilingual.SHA256, inBoth)
	switch name {
	case "", "default", english.Name:
		return english, true
	case "multilingual", multilingual.Name:
		return multilingual, true
	}
	return hub.Repo{}, false
}
